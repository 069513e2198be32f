weft_add_component(WeftGradientTransforms
  Accumulate.cpp
  Activity.cpp
  BodyWriter.cpp
  Borders.cpp
  Derivatives.cpp
  ExpandGradients.cpp
  GraphWriter.cpp
  Inverse.cpp
  OutlineLoops.cpp
  Pullback.cpp
  Recurrences.cpp
  ReverseLoops.cpp
  ReverseUpdates.cpp
  Shapes.cpp
  Sweep.cpp
  Term.cpp
  LINK WeftGraphTransforms WeftTransformUtils)
