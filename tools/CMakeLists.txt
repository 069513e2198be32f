add_subdirectory(opt)
add_subdirectory(compile)
add_subdirectory(run)
