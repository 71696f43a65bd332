#include "toolchain/toolkits.h"

#include <doctest/doctest.h>

namespace cuda_doctor {

TEST_CASE("a dry run names the toolkit's folder, host compiler, architecture and libraries") {
  Toolkit toolkit;
  read_dry_run(R"(#$ _HERE_=/no such/cuda 12/bin
#$ PATH=/no such/cuda 12/bin:/usr/bin
#$ INCLUDES="-I/no such/cuda 12/include"
#$ LIBRARIES=  "-L/no such/cuda 12/bin/../lib/stubs" -L/nowhere/lib
#$ "/no such/gcc 11"/g++ -D__CUDA_ARCH_LIST__=520 -E -x c++ -D__CUDACC__ "probe.cu" -o "a.ii"
#$ "$CICC_PATH/cicc" --c++17 --allow_managed   -arch compute_52 -m64 "a.ii" -o "a.ptx"
)",
               toolkit);
  CHECK(toolkit.root == "/no such/cuda 12");
  CHECK(toolkit.default_host_compiler == "/no such/gcc 11/g++");
  CHECK(toolkit.default_arch == "sm_52");
  CHECK(toolkit.library_folders ==
        std::vector<std::string>{"/no such/cuda 12/lib/stubs", "/nowhere/lib"});
}

TEST_CASE("a dry run that failed leaves what was known of the toolkit") {
  Toolkit toolkit{.root = "/cuda", .default_host_compiler = "gcc", .default_arch = "sm_75"};
  read_dry_run("gcc: No such file or directory\nnvcc fatal   : Failed to preprocess\n", toolkit);
  CHECK(toolkit.root == "/cuda");
  CHECK(toolkit.default_host_compiler == "gcc");
  CHECK(toolkit.default_arch == "sm_75");
}

}  // namespace cuda_doctor
