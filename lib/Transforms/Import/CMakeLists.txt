weft_add_component(WeftImportTransforms
  BodyBuilder.cpp
  DecomposeComputes.cpp
  DecomposeLinalg.cpp
  DecomposeReshapes.cpp
  DecomposeTensor.cpp
  Decomposer.cpp
  ExpandTensorOps.cpp
  FindSizes.cpp
  Functions.cpp
  ImportFunctions.cpp
  Sizes.cpp
  StageNames.cpp
  TranslateScalars.cpp
  LINK WeftGraphTransforms WeftTransformUtils)
