//===- WriteFinding.cpp - A file that reproduces a fault ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Automatic.h"
#include "Host.h"
#include "IO/TensorFile.h"
#include "Printer.h"
#include "Shrinker.h"
#include "Support/OutputFile.h"

namespace mlir::weft::fuzz {

/// A literal shows no extents below one that is 0.
static bool hasLiteral(const Node &node, const Array &array) {
  bool isEmpty = false;
  for (auto [declared, extent] : llvm::zip_equal(node.shape, array.shape)) {
    if (isEmpty && declared == dynamicExtent && extent != 0)
      return false;
    isEmpty |= extent == 0;
  }
  return true;
}

llvm::Error writeFinding(const Finding &finding, const std::string &stem) {
  const Trial &trial = finding.trial;
  std::vector<std::string> steps;
  for (const Arrays &feeds : trial.feeds) {
    std::string step = steps.empty() ? "" : " --then";
    for (const auto &[name, array] : feeds) {
      const Node &node = trial.graph.get(name);
      std::string value = printLiteral(node, array);
      if (!hasLiteral(node, array)) {
        value = stem + "." + name + "." + std::to_string(steps.size()) + ".npy";
        if (llvm::Error error =
                writeTensorFile(value, toTensor(node, array), {}))
          return error;
      }
      step += " --feed '" + name + "=" + value + "'";
    }
    steps.push_back(step + " --entry run");
  }

  std::string path = stem + ".mlir";
  return writeOutputFile(path, [&](raw_ostream &os) {
    auto printCommand = [&](StringRef schedule, const Settings &settings) {
      os << "// weft-run " << path << " --schedule " << schedule
         << " --opt-level " << static_cast<unsigned>(settings.optLevel)
         << " --threads " << settings.threads
         << (settings.cpu.empty() ? "" : " --cpu ") << settings.cpu
         << (settings.checkMemory ? " --check-memory" : "");
      if (settings.simSeed)
        os << " --target gpu-sim --sim-seed " << *settings.simSeed;
      if (settings.canonicalize)
        os << " --canonicalize-phases";
      if (trial.graph.hasVariables())
        os << " --entry start --then";
      for (const std::string &step : steps)
        os << step;
      os << (settings.isLibrary    ? " # The fault was in a library.\n"
             : settings.windowSeed ? " # The fault was in windows.\n"
                                   : "\n");
    };
    os << "// " << getName(finding.verdict.outcome) << ": "
       << finding.verdict.message << "\n";
    if (!trial.schedules.empty() && trial.schedules[0].settings.hostSeed) {
      os << printHostProgram(trial.graph, trial.schedules[0].settings);
      return llvm::Error::success();
    }
    for (const Schedule &schedule : trial.schedules)
      printCommand(scheduleName, schedule.settings);
    printCommand("none", trial.referenceSettings);
    os << "\n" << printGraph(trial.graph);
    for (const Schedule &schedule : trial.schedules)
      os << "\n" << printCompleted(trial.graph, schedule);
    return llvm::Error::success();
  });
}

} // namespace mlir::weft::fuzz
