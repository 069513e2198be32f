weft_add_component(WeftArithmeticTransforms
  Floats.cpp
  Integers.cpp
  LegalizeArithmetic.cpp
  Rounding.cpp
  Transcendentals.cpp
  )
