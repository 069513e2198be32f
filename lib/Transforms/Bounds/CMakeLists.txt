weft_add_component(WeftBoundsTransforms
  InferBounds.cpp
  RegionInference.cpp
  RewindLoops.cpp
  SlideWindows.cpp
  SteadyWindow.cpp
  LINK WeftTransformUtils)
