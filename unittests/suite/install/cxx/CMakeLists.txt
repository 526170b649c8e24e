cmake_minimum_required(VERSION 3.20)
project(answer CXX)

find_package(liboffload 0.1 REQUIRED)

liboffload_add_kernels(kernels SOURCES factor.cpp answer.cpp TARGETS cpu sm_90 OPTIONS -DSIX=6)

add_executable(main main.cpp)
target_link_libraries(main PRIVATE liboffload::liboffload)
liboffload_add_kernels(embedded SOURCES factor.cpp answer.cpp TARGETS sm_90 cpu OPTIONS -DSIX=6
  EMBED main)
target_compile_options(main PRIVATE -Wall -Wextra -Werror)
install(TARGETS main)
install(FILES ${kernels_IMAGES} DESTINATION share)
