weft_add_component(WeftBoundsTransforms
  InferBounds.cpp
  RecordedWindow.cpp
  RegionInference.cpp
  RewindLoops.cpp
  SlideWindows.cpp
  SteadyWindow.cpp
  LINK WeftTransformUtils)
