# gcn_choose_architectures(RESULT CAPABILITIES CODES) sets RESULT to a value for
# CMAKE_CUDA_ARCHITECTURES. CAPABILITIES is what nvidia-smi says of this machine's GPUs, a line such
# as "8.6" each, and CODES is what `nvcc --list-gpu-code` prints.
function(gcn_choose_architectures result capabilities codes)
  string(REGEX MATCHALL "[0-9]+" known "${codes}")
  list(SORT known COMPARE NATURAL)
  string(REPLACE "\n" ";" present "${capabilities}")
  list(FILTER present INCLUDE REGEX "^(7\\.5|([89]|[1-9][0-9])\\.[0-9])$")
  list(TRANSFORM present REPLACE "\\." "")

  set(chosen "")
  foreach(gpu IN LISTS present)
    # A GPU that is newer than the toolkit gets the latest before it. Its driver compiles that PTX.
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL gpu)
        set(nearest ${architecture})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()

  if(NOT chosen)
    # Machine code runs on the later GPUs of its major version, and sm_90's PTX on all the rest.
    # sm_110 is only in embedded boards, which is not worth everyone's time.
    set(chosen 75-real 80-real 90)
    list(FILTER known INCLUDE REGEX "^[0-9][0-9]0$")
    list(REMOVE_ITEM known 110)
    list(TRANSFORM known APPEND -real)
    list(APPEND chosen ${known})
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
