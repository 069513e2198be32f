# A separate compiler that adds Weft to its own pipeline.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WEFT_PREFIX && cmake --build build

cmake_minimum_required(VERSION 3.21)
# LLVM's package needs C, too.
project(TinyCompiler LANGUAGES C CXX)

find_package(Weft 0.1 REQUIRED COMPONENTS Transforms)

add_executable(tiny-compiler tiny-compiler.cpp)
target_link_libraries(tiny-compiler PRIVATE Weft::Transforms)
