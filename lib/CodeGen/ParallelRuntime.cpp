//===- ParallelRuntime.cpp - Parallel loops on any OpenMP -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// OpenMP only starts the threads. libgomp's dynamic schedule would deal out
// chunks in turn, so the loop is shared here: it is cut into a contiguous part
// for each thread, with a counter of the iterations taken. A thread takes
// chunks from its own part, and then from those that follow.
//
//===----------------------------------------------------------------------===//

#include "ParallelRuntime.h"

#include "GlueBuilder.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/Dominators.h"

namespace mlir::weft::glue {

/// Further threads share parts. This bounds the counters' room on the stack.
constexpr int64_t maxParts = 256;
/// Each counter has a cache line to itself.
constexpr int64_t counterWords = 8;

namespace {
/// What the threads of a region share.
enum TeamWord : uint8_t { Body, Captures, TeamCounters, MaxParts, TeamWords };
/// One thread's view of the loop. The body gets it in place of a thread number.
enum WorkerWord : uint8_t {
  Counters,
  Parts,
  OwnPart,
  PartsDone,
  First,
  Count,
  Chunk,
  WorkerWords
};
} // namespace

static void runBody(GlueBuilder &b, Value *team, Value *thread, Value *parts) {
  Value *worker = b.allocateWords(WorkerWords);
  b.storeWords(
      worker, {b.loadPointer(team, TeamCounters), parts, thread, b.getWord(0)});
  Type *pointer = b.getPtrTy();
  b.CreateCall(llvm::FunctionType::get(b.getVoidTy(),
                                       {pointer, pointer, pointer}, false),
               b.loadPointer(team, Body),
               {worker, b.getNull(), b.loadPointer(team, Captures)});
}

static Value *askOpenMP(GlueBuilder &b, StringRef function) {
  return b.CreateSExt(b.callSystem(function, b.getInt32Ty(), {}),
                      b.getInt64Ty());
}

/// `void work(Team *)`
static Function *defineWork(llvm::Module &module) {
  GlueBuilder b(module, "weft.work", "vp");
  Value *team = b.getArgument(0);
  Value *parts = b.createMin(askOpenMP(b, "omp_get_num_threads"),
                             b.loadWord(team, MaxParts));
  runBody(b, team, askOpenMP(b, "omp_get_thread_num"), parts);
  b.CreateRetVoid();
  return b.getFunction();
}

/// `void fork(body, int32_t isWorthwhile, void *captures)`
static Function *defineFork(llvm::Module &module) {
  GlueBuilder b(module, "weft.fork", "vpip");
  b.getFunction()->addFnAttr(llvm::Attribute::NoInline);
  Value *one = b.getWord(1);
  Value *parts = b.CreateSelect(
      b.CreateIsNull(b.getArgument(1)), one,
      b.createMin(askOpenMP(b, "omp_get_max_threads"), b.getWord(maxParts)));
  Value *bytes = b.CreateMul(parts, b.getWord(counterWords * 8));
  llvm::AllocaInst *counters = b.CreateAlloca(b.getInt8Ty(), bytes);
  counters->setAlignment(llvm::Align(counterWords * 8));
  b.CreateMemSet(counters, b.getInt8(0), bytes, counters->getAlign());
  Value *team = b.allocateWords(TeamWords);
  b.storeWords(team, {b.getArgument(0), b.getArgument(2), counters, parts});

  // In a team of one, libgomp would start new threads for each inner loop.
  b.when(b.CreateICmpEQ(parts, one), [&] {
    runBody(b, team, b.getWord(0), one);
    b.CreateRetVoid();
  });
  b.callSystem("GOMP_parallel", b.getVoidTy(),
               {defineWork(module), team, /*threads=*/b.getInt32(0),
                /*flags=*/b.getInt32(0)});
  b.CreateRetVoid();
  return b.getFunction();
}

/// `void start(Worker *, first, last, chunk)`
static Function *defineStart(llvm::Module &module) {
  GlueBuilder b(module, "weft.start", "vpwww");
  Value *first = b.getArgument(1);
  Value *count =
      b.CreateAdd(b.CreateSub(b.getArgument(2), first), b.getWord(1));
  b.storeWords(b.getArgument(0), {first, count, b.getArgument(3)}, First);
  b.CreateRetVoid();
  return b.getFunction();
}

/// `int32_t take(Worker *, int64_t *first, int64_t *last)` returns whether
/// there was a chunk left.
static Function *defineTake(llvm::Module &module) {
  GlueBuilder b(module, "weft.take", "ippp");
  Value *worker = b.getArgument(0), *one = b.getWord(1);
  Value *parts = b.loadWord(worker, Parts), *count = b.loadWord(worker, Count);
  Value *chunk = b.loadWord(worker, Chunk);
  auto getStart = [&](Value *part) {
    Value *even = b.CreateMul(part, b.CreateUDiv(count, parts));
    return b.CreateAdd(even, b.createMin(part, b.CreateURem(count, parts)));
  };

  b.forEach(b.loadWord(worker, PartsDone), parts, [&](Value *done) {
    Value *part =
        b.CreateURem(b.CreateAdd(b.loadWord(worker, OwnPart), done), parts);
    Value *counter =
        b.getWordAddress(b.loadPointer(worker, Counters),
                         b.CreateMul(part, b.getWord(counterWords)));
    Value *taken =
        b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counter, chunk,
                          llvm::Align(8), llvm::AtomicOrdering::Monotonic);
    Value *begin = b.CreateAdd(getStart(part), taken);
    Value *limit = getStart(b.CreateAdd(part, one));
    b.when(b.CreateICmpSLT(begin, limit), [&] {
      Value *end = b.createMin(b.CreateAdd(begin, chunk), limit);
      Value *first = b.loadWord(worker, First);
      b.storeWords(worker, done, PartsDone);
      b.CreateStore(b.CreateAdd(first, begin), b.getArgument(1));
      b.CreateStore(b.CreateAdd(first, b.CreateSub(end, one)),
                    b.getArgument(2));
      b.CreateRet(b.getInt32(1));
    });
  });
  b.CreateRet(b.getInt32(0));
  return b.getFunction();
}

//===----------------------------------------------------------------------===//
// Replacing the calls
//===----------------------------------------------------------------------===//

static SmallVector<llvm::CallInst *> findCalls(llvm::Module &module,
                                               StringRef name) {
  SmallVector<llvm::CallInst *> calls;
  if (Function *callee = module.getFunction(name))
    for (llvm::User *user : callee->users())
      if (auto *call = dyn_cast<llvm::CallInst>(user))
        calls.push_back(call);
  return calls;
}

/// Whether `start` begins a loop that a region runs once, in any order.
static bool isPlainLoop(llvm::CallInst *start) {
  using llvm::omp::OMPScheduleType;
  auto *schedule = dyn_cast<llvm::ConstantInt>(start->getArgOperand(2));
  llvm::DominatorTree dominators(*start->getFunction());
  llvm::LoopInfo loops(dominators);
  return schedule &&
         schedule->equalsInt(uint64_t(OMPScheduleType::UnorderedDynamicChunked |
                                      OMPScheduleType::ModifierNonmonotonic)) &&
         !loops.getLoopFor(start->getParent());
}

llvm::Error useGnuOpenMP(llvm::Module &module) {
  auto replace = [](llvm::CallInst *call, Function *callee,
                    ArrayRef<Value *> arguments) {
    call->replaceAllUsesWith(
        llvm::CallInst::Create(callee, arguments, "", call->getIterator()));
    call->eraseFromParent();
  };

  // Whatever does not match keeps its calls, and is reported below.
  auto forks = findCalls(module, "__kmpc_fork_call_if");
  if (!forks.empty()) {
    Function *fork = defineFork(module), *start = defineStart(module);
    Function *take = defineTake(module);
    DenseSet<Value *> bodiesWithoutLoop, bodiesWithLoop;
    for (llvm::CallInst *call : forks) {
      auto operands = llvm::to_vector_of<Value *>(call->args());
      bodiesWithoutLoop.insert(operands[2]);
      replace(call, fork, ArrayRef(operands).drop_front(2));
    }
    for (llvm::CallInst *call : findCalls(module, "__kmpc_dispatch_init_8u")) {
      Function *body = call->getFunction();
      if (!isPlainLoop(call) || !bodiesWithoutLoop.erase(body))
        continue;
      bodiesWithLoop.insert(body);
      replace(call, start,
              {body->getArg(0), call->getArgOperand(3), call->getArgOperand(4),
               call->getArgOperand(6)});
    }
    for (llvm::CallInst *call : findCalls(module, "__kmpc_dispatch_next_8u"))
      if (Function *body = call->getFunction(); bodiesWithLoop.contains(body))
        replace(
            call, take,
            {body->getArg(0), call->getArgOperand(3), call->getArgOperand(4)});
  }
  for (llvm::CallInst *call : findCalls(module, "__kmpc_global_thread_num"))
    if (call->use_empty())
      call->eraseFromParent();

  for (Function &function : llvm::make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.getName().starts_with("__kmpc_"))
      continue;
    if (!function.use_empty())
      return llvm::createStringError(
          "these 'omp' ops need LLVM's OpenMP runtime, which compiled code "
          "does not use; write 'scf.parallel' instead");
    function.eraseFromParent();
  }
  return llvm::Error::success();
}

} // namespace mlir::weft::glue
