weft_add_component(WeftSession
  CompiledEntry.cpp
  GuardedHeap.cpp
  Program.cpp
  Session.cpp
  LINK WeftCodeGen WeftIO WeftNestDialect WeftTransforms
)
