#include "cuda/architectures.h"

#include <doctest/doctest.h>

#include "cuda/library_table.h"
#include "util/error.h"

namespace cuda_doctor::binaries {

TEST_CASE("an architecture is read from the names that nvcc takes") {
  CHECK(arch_named("sm_90a") == Arch{90, 'a'});
  CHECK(arch_named("compute_120") == Arch{120});
  CHECK(arch_named("native").sm == 0);
}

TEST_CASE("a GPU is named by architecture, capability or product") {
  for (const char* name :
       {"sm_90", "90", "9.0", "sm_90a", "SM90", " h100 ", "NVIDIA H100 80GB HBM3", "GH200"}) {
    CHECK(parse_gpu(name) == 90);
  }
  CHECK(parse_gpu("12.0") == 120);
  CHECK(parse_gpu("sm_130") == 130);
  CHECK(parse_gpu("10.7") == 107);
  CHECK(parse_gpu("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition") == 120);
  CHECK(parse_gpu("RTX 4000 SFF Ada Generation") == 89);
  CHECK(parse_gpu("RTX A1000") == 86);
  CHECK(parse_gpu("A10") == 86);
  CHECK(parse_gpu("A100-SXM4-40GB") == 80);
  CHECK(parse_gpu("GeForce RTX 4070 Ti SUPER") == 89);
  CHECK(parse_gpu("RTX 6000") == 75);
  CHECK(parse_gpu("RTX 6000 Ada") == 89);
  CHECK(parse_gpu("RTX A6000") == 86);
  CHECK(parse_gpu("Jetson Orin Nano") == 87);
  for (const char* name : {"", "9", "sm_91", "H1000", "MI300"})
    CHECK_THROWS_AS(parse_gpu(name), Error);
}

TEST_CASE("a driver is named by its CUDA version or its own") {
  CHECK(parse_driver("12.4").text() == "12.4");
  CHECK(parse_driver("550.54.14").text() == "12.4");
  CHECK(parse_driver("r580").text() == "13.0");
  CHECK(parse_driver("610.43.02").text() == "13.3");
  CHECK(parse_driver("14").text() == "14.0");
  for (const char* name : {"", "new", "390", "12040", "700"})
    CHECK_THROWS_AS(parse_driver(name), Error);
}

TEST_CASE("a cubin stays in its family, and plain PTX goes on to any newer GPU") {
  CHECK(cubin_runs_on({80}, 89));
  CHECK_FALSE(cubin_runs_on({86}, 80));
  CHECK_FALSE(cubin_runs_on({89}, 90));
  CHECK_FALSE(cubin_runs_on({87}, 89));
  CHECK(ptx_compiles_for({89}, 120));
  CHECK_FALSE(ptx_compiles_for({100}, 90));
  for (const auto fits : {cubin_runs_on, ptx_compiles_for}) {
    CHECK(fits({100, 'a'}, 100));
    CHECK_FALSE(fits({100, 'a'}, 103));
    CHECK(fits({100, 'f'}, 103));
    CHECK_FALSE(fits({103, 'f'}, 100));
    CHECK_FALSE(fits({100, 'f'}, 101));
    CHECK_FALSE(fits({100, 'f'}, 120));
  }
}

TEST_CASE("the name of a CUDA library gives its major version, and often that of CUDA") {
  for (const CudaLibrary& library : cuda_libraries()) {
    for (const int cuda : {11, 12, 13}) {
      if (library.soname(cuda).empty()) continue;
      const CudaLibraryName name = cuda_library_named(library.soname(cuda));
      CHECK(name.library == &library);
      CHECK(name.cuda_major().value_or(cuda) == cuda);
    }
  }
  CHECK(cuda_library_named("libcudart-1a2b3c4d.so.12.4.127").cuda_major() == 12);
  CHECK(cuda_library_named("cudart64_110.dll").cuda_major() == 11);
  CHECK(cuda_library_named("nvrtc64_120_0.dll").cuda_major() == 12);
  CHECK(cuda_library_named("libcufft.so.12").cuda_major() == 13);
  CHECK(cuda_library_named("libcudnn_ops.so.9").is("cudnn"));
  CHECK(cuda_library_named("libcurl.so.4").library == nullptr);
}

TEST_CASE("each PTX version needs the driver of the toolkit that brought it") {
  CHECK(cuda_for_ptx({7, 8}).text() == "11.8");
  CHECK(cuda_for_ptx({8, 5}).text() == "12.5");
  CHECK(cuda_for_ptx({8, 7}).text() == "12.8");
  CHECK(cuda_for_ptx({9, 2}).text() == "13.2");
}

}  // namespace cuda_doctor::binaries
