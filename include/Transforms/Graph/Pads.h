//===- Pads.h - Pads as stages --------------------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_GRAPH_PADS_H
#define WEFT_TRANSFORMS_GRAPH_PADS_H

#include "Dialect/Graph/Nodes.h"

namespace mlir::weft {

/// The subscript that `mode` reads for `x`, in a dimension of this extent.
Value emitPadSubscript(ImplicitLocOpBuilder &builder, Value x, Value extent,
                       graph::PadMode mode);

/// Replaces `pad` by a stage with its name. The scheduler of loops needs it to
/// be marked.
graph::StageOp expandPad(graph::Nodes &nodes, graph::PadOp pad, bool isMarked);

} // namespace mlir::weft

#endif // WEFT_TRANSFORMS_GRAPH_PADS_H
