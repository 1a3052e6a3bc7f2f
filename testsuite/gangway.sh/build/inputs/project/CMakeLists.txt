cmake_minimum_required(VERSION 3.16)
project(example C Fortran)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(OpenACC REQUIRED)

add_library(parts STATIC ../library.c)
target_link_libraries(parts PUBLIC OpenMP::OpenMP_C)
add_executable(openmp ../main.c)
target_link_libraries(openmp parts)

add_executable(openacc sum.f90)
target_link_libraries(openacc OpenACC::OpenACC_Fortran)
