weft_add_component(WeftSession
  CompiledEntry.cpp
  CompiledGraph.cpp
  Endpoints.cpp
  GuardedHeap.cpp
  Profiler.cpp
  Program.cpp
  Session.cpp
  LINK WeftCodeGen WeftIO WeftNestDialect WeftTransforms
)
