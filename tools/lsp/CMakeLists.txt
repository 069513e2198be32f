weft_add_tool(weft-lsp-server weft-lsp-server.cpp
  LINK WeftTMTensorDialect WeftTransforms)
target_compile_definitions(weft-lsp-server PRIVATE
  WEFT_VERSION="${PROJECT_VERSION}")
