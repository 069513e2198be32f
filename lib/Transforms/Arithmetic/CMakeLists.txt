weft_add_component(WeftArithmeticTransforms
  Floats.cpp
  InlineMath.cpp
  Integers.cpp
  LegalizeArithmetic.cpp
  Math/ErrorFunctions.cpp
  Math/Exponentials.cpp
  Math/Logarithms.cpp
  Math/Numerics.cpp
  Math/Remainder.cpp
  Math/Term.cpp
  Math/Trigonometry.cpp
  NarrowSaturation.cpp
  NormalizeArithmetic.cpp
  PinDecisions.cpp
  Rounding.cpp
  Transcendentals.cpp
  LINK WeftTransformUtils)
