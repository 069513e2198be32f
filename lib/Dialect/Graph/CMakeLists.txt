weft_add_component(WeftGraphDialect
  GraphAttrs.cpp
  GraphDialect.cpp
  GraphOps.cpp
  GraphSyntax.cpp
  GraphVerifier.cpp
  Nodes.cpp
  LINK WeftSupport)
