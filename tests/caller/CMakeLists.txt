# What a program that embeds the library brings: its allocator, its streams and its threads.
target_sources(gcn_backend_suite PRIVATE allocator_test.cpp pointer_test.cpp sharing_test.cpp)
target_sources(gcn_emulated_tests PRIVATE emulated_stream_test.cpp)
if(gcn_has_cuda)
  target_sources(gcn_tests PRIVATE cuda_stream_test.cpp)
  target_link_libraries(gcn_tests PRIVATE CUDA::cudart_static)
endif()
