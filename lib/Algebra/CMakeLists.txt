weft_add_component(WeftAlgebra
  Box.cpp
  Eliminate.cpp
  Expr.cpp
  Prover.cpp
  Simplify.cpp)
