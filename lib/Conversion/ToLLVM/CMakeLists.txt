weft_add_component(WeftToLLVM
  ConvertToLLVM.cpp
  OutlineTasks.cpp
  PassPointers.cpp
  Tasks.cpp
  UseRuntime.cpp
  Workarounds/AdjustAccesses.cpp
  Workarounds/MoveBfloatsAsBits.cpp
  Workarounds/PinMaskedLoads.cpp
  Workarounds/WidenBooleans.cpp
  LINK WeftTransformUtils)
