# Decides whether to build with CUDA, and for which GPUs. Sets gcn_has_cuda.

set(GCN_CUDA AUTO CACHE STRING "Build the CUDA backend: ON, OFF, or AUTO (if there is a toolkit)")
set(gcn_has_cuda OFF)
if(NOT GCN_CUDA)
  return()
endif()

find_package(CUDAToolkit 12.4 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  if(NOT GCN_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "GCN_CUDA is ON, but there is no CUDA toolkit of version 12.4 or newer")
  endif()
  message(STATUS "No CUDA toolkit 12.4 or newer: building for the CPU only. "
                 "For a GPU, install one from https://developer.nvidia.com/cuda-downloads")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "CUDA compiler")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE gcn_capabilities ERROR_QUIET)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code
                  OUTPUT_VARIABLE gcn_codes COMMAND_ERROR_IS_FATAL ANY)
  gcn_choose_architectures(gcn_architectures "${gcn_capabilities}" "${gcn_codes}")
  set(CMAKE_CUDA_ARCHITECTURES ${gcn_architectures} CACHE STRING "GPU architectures")
endif()

enable_language(CUDA)
set(gcn_has_cuda ON)
if(gcn_adds_release_flags)
  string(APPEND CMAKE_CUDA_FLAGS " ${CMAKE_CUDA_FLAGS_RELEASE}")
endif()
message(STATUS "CUDA ${CUDAToolkit_VERSION}, for architectures ${CMAKE_CUDA_ARCHITECTURES}")

# By flag, since CMake before 3.25.2 does not know that nvcc has C++20.
set(CMAKE_CUDA_STANDARD_DEFAULT "")
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>")
if(GCN_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
