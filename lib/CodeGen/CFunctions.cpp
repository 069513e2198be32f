//===- CFunctions.cpp - The functions that a header declares --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CFunctions.h"

#include "Dialect/Nest/NestOps.h"
#include "GpuGlue.h"
#include "TensorArguments.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace mlir::weft::glue {

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

/// The last slot of a failure record holds no number.
constexpr size_t maxNumbers = failureRecordSlots - failureFirstValueSlot - 1;

/// Leaves out the folder, so that a library does not depend on where it is
/// built.
static std::string formatLocation(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return escapeFormat(
      llvm::formatv("{0}:{1}:{2}: ",
                    llvm::sys::path::filename(place.getFilename().getValue()),
                    place.getLine(), place.getColumn())
          .str());
}

static std::string getFormat(nest::FailureAttr failure) {
  std::string format = formatLocation(failure.getLoc());
  for (auto [position, piece] :
       llvm::enumerate(failure.getMessage().getAsValueRange<StringAttr>())) {
    if (position > 0)
      format += position <= maxNumbers ? "%lld" : "?";
    format += escapeFormat(piece);
  }
  if (NameLoc note = failure.getNote())
    format += "\n" + formatLocation(note.getChildLoc()) +
              "note: " + escapeFormat(note.getName());
  return format;
}

/// `status report(status, int64_t *record, weft_error *)` passes on what an
/// entry has returned.
static Function *defineReport(const Variants &variants) {
  GlueBuilder b(*variants.code, "weft.report", "iipp");
  b.getFunction()->addFnAttr(llvm::Attribute::NoInline);
  Value *status = b.getArgument(0), *record = b.getArgument(1);
  Value *error = b.getArgument(2);
  b.returnIf(b.CreateIsNull(status), status);

  auto names =
      llvm::map_range(variants.processors, std::mem_fn(&Processor::getName));
  b.failIf(b.CreateICmpEQ(status, b.getStatus(unsupportedProcessorStatus)),
           unsupportedProcessorStatus, error,
           "this processor cannot run the library, which is compiled for %s",
           b.getText(llvm::join(names, ", ")));

  // The runtime's account of its failures is better than a check's.
  if (variants.code->getFunction("weftGpuEnd")) {
    b.when(b.CreateICmpSGE(status, b.getStatus(badArgumentStatus)), [&] {
      Value *message = getGpuMessage(b);
      b.when(b.CreateIsNotNull(b.CreateLoad(b.getInt8Ty(), message)),
             [&] { b.fail(status, error, b.getText("%s"), message); });
    });
  }

  SmallVector<llvm::Constant *> tables;
  size_t numNumbers = 0;
  for (ArrayAttr failures : variants.failures) {
    SmallVector<llvm::Constant *> formats;
    for (auto failure : failures.getAsRange<nest::FailureAttr>()) {
      formats.push_back(b.getText(getFormat(failure)));
      numNumbers = std::max(numNumbers, failure.getMessage().size() - 1);
    }
    tables.push_back(b.getTable(b.getPtrTy(), formats));
  }
  Value *formats = b.loadPointer(b.getTable(b.getPtrTy(), tables),
                                 b.CreateCall(variants.choose));
  SmallVector<Value *> numbers;
  for (size_t i = 0; i < std::min(numNumbers, maxNumbers); ++i)
    numbers.push_back(b.loadWord(record, failureFirstValueSlot + i));
  b.fail(status, error,
         b.loadPointer(formats, b.loadWord(record, failureSiteSlot)), numbers);
  return b.getFunction();
}

//===----------------------------------------------------------------------===//
// Entries
//===----------------------------------------------------------------------===//

static Value *createRecord(GlueBuilder &b) {
  Value *record = b.allocateWords(failureRecordSlots);
  b.CreateMemSet(record, b.getInt8(0), failureRecordSlots * 8, llvm::Align(8));
  return record;
}

/// The fields of a dense memref of rank 1.
static SmallVector<Value *> getFields(GlueBuilder &b, Value *data,
                                      int64_t size) {
  return {data, data, b.getWord(0), b.getWord(size), b.getWord(1)};
}

static Value *createDescriptor(GlueBuilder &b, Value *data, int64_t size) {
  Value *descriptor = b.allocateWords(getDescriptorWords(1));
  b.storeWords(descriptor, getFields(b, data, size));
  return descriptor;
}

namespace {
class EntryWrapper {
public:
  explicit EntryWrapper(const Variants &variants)
      : code(*variants.code), describe(defineDescribe(code)),
        checkOverlap(defineCheckOverlap(code)), report(defineReport(variants)) {
  }

  void defineRun(const GraphSignature &graph, const EntrySignature &entry);
  void defineShapes(const GraphSignature &graph, const EntrySignature &entry);
  Function *getDescribe() const { return describe; }

private:
  Function *hideRecord(const std::string &name, bool takesDescriptors);
  Value *call(GlueBuilder &b, const std::string &name,
              SmallVector<Value *> descriptors);
  Value *describeArgument(GlueBuilder &b, size_t position, Value *expected,
                          int64_t rank, bool needsData);

  llvm::Module &code;
  Function *describe, *checkOverlap, *report;
};
} // namespace

static Value *getError(GlueBuilder &b) { return b.getArguments().back(); }

/// Gives the name of an entry to a function without its last argument, the
/// failure record. Returns the entry.
Function *EntryWrapper::hideRecord(const std::string &name,
                                   bool takesDescriptors) {
  Function *entry = code.getFunction(name);
  entry->setLinkage(Function::InternalLinkage);
  ArrayRef<Type *> parameters = entry->getFunctionType()->params().drop_back(
      takesDescriptors ? 1 : getDescriptorWords(1));
  GlueBuilder b(code, "",
                llvm::FunctionType::get(entry->getReturnType(), parameters,
                                        /*isVarArg=*/false));
  b.exportAs(name);
  SmallVector<Value *> arguments = b.getArguments();
  Value *record = createRecord(b);
  if (takesDescriptors)
    arguments.push_back(createDescriptor(b, record, failureRecordSlots));
  else
    arguments.append(getFields(b, record, failureRecordSlots));
  b.CreateRet(b.CreateCall(entry, arguments));
  return entry;
}

/// Calls a lowered function, which can be done once, and returns its status.
Value *EntryWrapper::call(GlueBuilder &b, const std::string &name,
                          SmallVector<Value *> descriptors) {
  hideRecord(name, /*takesDescriptors=*/false);
  Function *entry =
      hideRecord("_mlir_ciface_" + name, /*takesDescriptors=*/true);
  Value *record = createRecord(b);
  descriptors.push_back(createDescriptor(b, record, failureRecordSlots));
  return b.CreateCall(report,
                      {b.CreateCall(entry, descriptors), record, getError(b)});
}

Value *EntryWrapper::describeArgument(GlueBuilder &b, size_t position,
                                      Value *expected, int64_t rank,
                                      bool needsData) {
  Value *descriptor = b.allocateWords(getDescriptorWords(rank));
  b.returnIfFailed(
      b.CreateCall(describe, {b.getArgument(position), expected,
                              b.getInt1(needsData), descriptor, getError(b)}));
  return descriptor;
}

void EntryWrapper::defineRun(const GraphSignature &graph,
                             const EntrySignature &entry) {
  size_t numFeeds = entry.feeds.size();
  size_t numTensors = numFeeds + entry.outputs.size();
  bool hasState = !graph.variables.empty();
  GlueBuilder b(code, "", "i" + std::string(numTensors + hasState + 1, 'p'));
  b.exportAs(graph.getCName(entry.name));

  SmallVector<Value *> descriptors;
  Value *pairs = b.allocateWords(2 * numTensors);
  for (size_t i = 0; i < numTensors; ++i) {
    const TensorSignature &tensor =
        i < numFeeds ? entry.feeds[i] : entry.outputs[i - numFeeds];
    Value *expected = getExpected(b, i < numFeeds ? "feed" : "output", tensor);
    descriptors.push_back(describeArgument(
        b, i, expected, tensor.type.getRank(), /*needsData=*/true));
    b.storeWords(pairs, {expected, descriptors.back()}, 2 * i);
  }
  b.returnIfFailed(
      b.CreateCall(checkOverlap, {pairs, b.getWord(numFeeds),
                                  b.getWord(numTensors), getError(b)}));
  if (hasState) {
    Value *state = b.getArgument(numTensors);
    b.failIf(b.CreateIsNull(state), badArgumentStatus, getError(b),
             "the state is null");
    descriptors.push_back(createDescriptor(b, state, graph.stateBytes));
  }
  b.CreateRet(call(b, graph.getLoweredName(entry), descriptors));
}

void EntryWrapper::defineShapes(const GraphSignature &graph,
                                const EntrySignature &entry) {
  auto outputs =
      llvm::filter_to_vector(entry.outputs, [](const TensorSignature &output) {
        return output.type.getRank() > 0;
      });
  size_t numFeeds = entry.feeds.size();
  GlueBuilder b(code, "",
                "i" + std::string(numFeeds + outputs.size() + 1, 'p'));
  b.exportAs(graph.getCName(entry.name, "_shapes"));

  SmallVector<Value *> descriptors;
  for (auto [i, feed] : llvm::enumerate(entry.feeds)) {
    int64_t rank = feed.type.getRank();
    descriptors.push_back(describeArgument(b, i, getExpected(b, "feed", feed),
                                           rank, /*needsData=*/rank == 0));
  }
  int64_t numExtents = 0;
  for (auto [i, output] : llvm::enumerate(outputs)) {
    b.failIf(b.CreateIsNull(b.getArgument(numFeeds + i)), badArgumentStatus,
             getError(b), "the shape of the output '%s' is null",
             b.getText(output.name));
    numExtents += output.type.getRank();
  }
  Value *extents = b.allocateWords(numExtents);
  descriptors.push_back(createDescriptor(b, extents, numExtents));
  b.returnIfFailed(
      call(b, graph.getLoweredName(entry, "_shapes"), descriptors));

  int64_t next = 0;
  for (auto [i, output] : llvm::enumerate(outputs))
    for (int64_t dim = 0; dim < output.type.getRank(); ++dim)
      b.storeWords(b.getArgument(numFeeds + i), b.loadWord(extents, next++),
                   dim);
  b.CreateRet(b.getStatus(Status::Success));
}

static void defineCpu(const Variants &variants, const GraphSignature &graph) {
  GlueBuilder b(*variants.code, "", "p");
  b.exportAs(graph.getCName("cpu"));
  SmallVector<llvm::Constant *> names;
  for (const Processor &processor : variants.processors)
    names.push_back(b.getText(processor.getName()));
  names.push_back(b.getNull());
  b.CreateRet(b.loadPointer(b.getTable(b.getPtrTy(), names),
                            b.CreateCall(variants.choose)));
}

LogicalResult defineCFunctions(const Variants &variants,
                               const Interface &interface) {
  if (failed(checkInterface(interface, [&](StringRef name) {
        llvm::GlobalValue *holder = variants.code->getNamedValue(name);
        return holder && !holder->hasLocalLinkage();
      })))
    return failure();

  EntryWrapper wrapper(variants);
  for (const GraphSignature &graph : interface) {
    defineCpu(variants, graph);
    if (graph.usesGpu)
      defineKernelTimer(*variants.code, graph.getCName("time_kernels"));
    if (!graph.variables.empty())
      defineStateFunctions(*variants.code, graph, wrapper.getDescribe());
    for (const EntrySignature &entry : graph.entries) {
      wrapper.defineRun(graph, entry);
      wrapper.defineShapes(graph, entry);
    }
  }
  return success();
}

} // namespace mlir::weft::glue
