find_package(PkgConfig REQUIRED)
pkg_check_modules(gcn_highway REQUIRED IMPORTED_TARGET libhwy-contrib>=1.0.3 libhwy)
set(dependencies fmt::fmt OpenMP::OpenMP_CXX PkgConfig::gcn_highway)

# Everything but the GPU. The tests link it a second time, with an emulated one.
add_library(gcn_host OBJECT
  backend/arena.cpp backend/device.cpp backend/executable.cpp backend/host_memory.cpp
  cpu/backend.cpp cpu/items.cpp cpu/runner.cpp
  data/architecture.cpp data/dataset.cpp data/features.cpp data/held_out_links.cpp
  data/presets.cpp data/split.cpp data/tuning.cpp data/validate.cpp
  graph/adjacency.cpp graph/eigenvalue.cpp graph/thrust/algorithms.cpp graph/tiles.cpp
  graph/window_layout.cpp
  ops/fused_layer.cpp ops/operation_graph.cpp ops/operation_plan.cpp ops/spmm.cpp
  plan/builder.cpp plan/chain.cpp plan/chebyshev_filter.cpp plan/label_objective.cpp plan/layer.cpp
  plan/link_objective.cpp plan/network.cpp plan/normalization.cpp plan/planned_features.cpp
  plan/planned_graph.cpp plan/readout.cpp plan/schedule.cpp plan/sparse_operand.cpp
  plan/sum_filter.cpp plan/training_plan.cpp
  train/cohort.cpp train/input_match.cpp train/metrics.cpp train/missing_links.cpp
  train/placed_network.cpp train/predictions.cpp train/run_slot.cpp train/trainer.cpp
  train/training_job.cpp)
target_include_directories(gcn_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gcn_host PUBLIC ${dependencies})

set_source_files_properties(graph/thrust/algorithms.cpp PROPERTIES
  COMPILE_DEFINITIONS THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
if(GCN_SANITIZE)
  # Thrust 1.17 picks a system by binding a reference to a null pointer.
  set_source_files_properties(graph/thrust/algorithms.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=null)
endif()
# The toolkit brings its own Thrust; without one, it is the system's.
find_path(GCN_THRUST_DIR thrust/version.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
target_include_directories(gcn_host SYSTEM PRIVATE ${GCN_THRUST_DIR})
# Eigen's own threads would make the eigenvalue depend on their number.
find_package(Eigen3 3.4 REQUIRED)
find_path(GCN_SPECTRA_DIR Spectra/SymEigsSolver.h REQUIRED)
target_include_directories(gcn_host SYSTEM PRIVATE ${GCN_SPECTRA_DIR})
target_link_libraries(gcn_host PRIVATE Eigen3::Eigen)
set_source_files_properties(graph/eigenvalue.cpp PROPERTIES
  COMPILE_DEFINITIONS EIGEN_DONT_PARALLELIZE COMPILE_OPTIONS -O1)
# Lets the exponential be vectorised.
set_source_files_properties(train/predictions.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
# AVX-512, AVX2, NEON and a fallback. Scalable vectors cannot be held in arrays.
set_source_files_properties(cpu/items.cpp PROPERTIES
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))"
  COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-ffp-contract=fast")

gcn_add_library(gcn_cuda CODE gcn_host DEPENDENCIES ${dependencies})
add_library(gcn::gcn_cuda ALIAS gcn_cuda)
target_include_directories(gcn_cuda PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(gcn_cuda PUBLIC cxx_std_20)

# The CUDA backend is plain C++ down to its runtime interface and its kernels.
add_library(gcn_cuda_backend OBJECT EXCLUDE_FROM_ALL
  cuda/backend.cpp cuda/baseline_runner.cpp cuda/gpu.cpp cuda/resident_runner.cpp
  cuda/stage_runner.cpp)
target_link_libraries(gcn_cuda_backend PRIVATE gcn_host)

if(gcn_has_cuda)
  target_sources(gcn_cuda PRIVATE
    cuda/library_search.cpp cuda/probe_kernel.cu cuda/profiler.cpp cuda/runtime.cpp
    cuda/vendor.cpp graph/thrust/algorithms.cu
    ../kernels/product_kernels.cu ../kernels/window_kernels.cu
    ../kernels/resident_kernel.cu ../kernels/stage_kernels.cu)
  target_link_libraries(gcn_cuda PRIVATE
    $<BUILD_INTERFACE:gcn_cuda_backend> CUDA::cudart_static ${CMAKE_DL_LIBS})
  # Lets --baseline find cuSPARSE and cuBLAS, which it loads by name.
  set_property(TARGET gcn_cuda APPEND PROPERTY BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
  set_property(TARGET gcn_cuda APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
else()
  target_sources(gcn_cuda PRIVATE cuda/absent.cpp)
endif()
