weft_add_component(WeftCodeGen
  Backend.cpp
  Cache.cpp
  Compile.cpp
  Constants.cpp
  Executable.cpp
  ObjectFile.cpp
  Ptx.cpp
  Units.cpp
  Workarounds/DemoteDistantValues.cpp
  Workarounds/FenceByteShuffles.cpp
  Workarounds/FencePermuteIndices.cpp
  Workarounds/OutlineRemainders.cpp
  Workarounds/PinSelectedLoads.cpp
  Workarounds/UnmaskGathers.cpp
  Workarounds/WeighTileLoops.cpp
  LINK WeftRuntime WeftSupport)

# The cache tells builds apart by it.
target_link_options(WeftCodeGen INTERFACE LINKER:--build-id=sha1)
