#include "host/cuda/library_search.hpp"

#include <cstdlib>

#include "gcn/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace gcn::test {
namespace {

constexpr const char* kFile = "libplanted.so.1";

class LibrarySearch : public ScratchTest {
 protected:
  ~LibrarySearch() override {
    for (const auto& [name, value] : replaced_) setenv(name.c_str(), value.c_str(), 1);
  }

  void set(const std::string& variable, const std::string& value) {
    const char* before = std::getenv(variable.c_str());
    replaced_.emplace(variable, before == nullptr ? "" : before);
    setenv(variable.c_str(), value.c_str(), 1);
  }
  std::filesystem::path plant(const std::string& folder) const {
    std::filesystem::create_directories(path(folder));
    return std::filesystem::canonical(write(folder + "/" + kFile, "not a library"));
  }
  static std::vector<std::filesystem::path> found() {
    std::vector<std::filesystem::path> copies = cuda::installed_copies(kFile);
    for (auto& copy : copies) copy = std::filesystem::canonical(copy);
    return copies;
  }

 private:
  std::map<std::string, std::string> replaced_;
};

TEST_F(LibrarySearch, FindsToolkitsAndThenPipPackages) {
  std::filesystem::create_directories(path("on_path/bin"));
  set("CUDA_HOME", path("toolkit"));
  set("VIRTUAL_ENV", path("active"));
  set("PATH", "/nowhere:" + path("on_path/bin").string());
  const std::vector planted = {plant("toolkit/lib64"), plant("on_path/lib"),
                               plant("active/lib/python3.12/site-packages/nvidia/cu13/lib"),
                               plant("on_path/lib/python3.10/dist-packages/nvidia/cublas/lib")};
  EXPECT_EQ(found(), planted);
}

TEST_F(LibrarySearch, TakesNothingFromTheWorkingDirectory) {
  plant("toolkit/lib64");
  set("CUDA_HOME", std::filesystem::relative(path("toolkit")));
  EXPECT_THAT(found(), testing::IsEmpty());
}

TEST_F(LibrarySearch, SaysWhyACopyDidNotLoad) {
  GCN_EXPECT_ERROR(cuda::open_nvidia_library(kFile), DeviceError, "CUDA_HOME");
  plant("toolkit/lib64");
  set("CUDA_HOME", path("toolkit"));
  GCN_EXPECT_ERROR(cuda::open_nvidia_library(kFile), DeviceError, "lib64/libplanted.so.1");
}

}  // namespace
}  // namespace gcn::test
