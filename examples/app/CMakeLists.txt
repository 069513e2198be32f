# A C program that ships a compiled graph, and needs no LLVM to run.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=WEFT_PREFIX && cmake --build build

cmake_minimum_required(VERSION 3.21)
project(App LANGUAGES C)

find_package(Weft 0.1 REQUIRED COMPONENTS Tools)

# The library has code for each of these, and picks one where it runs.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(processors x86-64 x86-64-v3 x86-64-v4)
else()
  set(processors generic)
endif()
weft_add_library(smooth smooth.mlir CPU ${processors})

add_executable(app main.c)
target_link_libraries(app PRIVATE smooth)
