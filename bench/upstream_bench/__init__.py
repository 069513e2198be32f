"""Times programs in linalg under Weft, and under upstream MLIR's own passes."""
