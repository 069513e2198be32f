weft_add_component(WeftNestToStandard
  ConvertToAffine.cpp
  ConvertToFunc.cpp
  KeepInGlobals.cpp
  LowerAccumulates.cpp
  LowerAllocations.cpp
  LowerChecks.cpp
  LowerExterns.cpp
  LowerPrints.cpp
  LINK WeftTransformUtils)
