# Which GPUs a build is for, on machines and toolkits that are not at hand. Run it with cmake -P.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/CudaArchitectures.cmake)

set(cuda_12_4 "sm_50\nsm_70\nsm_75\nsm_80\nsm_86\nsm_87\nsm_89\nsm_90\n")
set(cuda_13 "sm_75\nsm_80\nsm_86\nsm_89\nsm_90\nsm_100\nsm_110\nsm_103\nsm_120\nsm_121\n")

function(expect capabilities codes expected)
  gcn_choose_architectures(chosen "${capabilities}" "${codes}")
  if(NOT chosen STREQUAL expected)
    message(SEND_ERROR "For '${capabilities}' it chose ${chosen}, not ${expected}")
  endif()
endfunction()

expect("" "${cuda_12_4}" "75-real;80-real;90")
expect("" "${cuda_13}" "75-real;80-real;90;100-real;120-real")
expect("NVIDIA-SMI has failed. Driver version: 580.9\n" "${cuda_12_4}" "75-real;80-real;90")
expect("7.0\n" "${cuda_12_4}" "75-real;80-real;90")
expect("8.6\n7.5\n8.6\n6.1\n" "${cuda_13}" "86;75")
expect("10.3\n" "${cuda_13}" "103")
expect("12.0\n" "${cuda_12_4}" "90")
