weft_add_component(WeftArithmeticTransforms
  Floats.cpp
  Integers.cpp
  LegalizeArithmetic.cpp
  NarrowSaturation.cpp
  PropagateFastMath.cpp
  Rounding.cpp
  Transcendentals.cpp
  LINK WeftNestDialect WeftGraphDialect)
