# A user's project, which enables C++ only. Give it GCN_GIT_URL and GCN_GIT_TAG, or GCN_FOLDER, or
# neither for an installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
option(WITH_IO "Use gcn::io too" ON)

if(GCN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(gcn_cuda GIT_REPOSITORY ${GCN_GIT_URL} GIT_TAG ${GCN_GIT_TAG})
  FetchContent_MakeAvailable(gcn_cuda)
elseif(GCN_FOLDER)
  add_subdirectory(${GCN_FOLDER} gcn_cuda)
elseif(WITH_IO)
  find_package(gcn_cuda REQUIRED COMPONENTS io)
else()
  find_package(gcn_cuda REQUIRED)
endif()

foreach(setting CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD CMAKE_CXX_VISIBILITY_PRESET
                CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  if(${setting})
    message(FATAL_ERROR "${setting} leaked from gcn_cuda: ${${setting}}")
  endif()
endforeach()

add_executable(core core.cpp)
target_link_libraries(core PRIVATE gcn::gcn_cuda)
if(WITH_IO)
  add_executable(io io.cpp)
  target_link_libraries(io PRIVATE gcn::io)
endif()
