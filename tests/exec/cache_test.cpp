#include <doctest/doctest.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "exec/cache.h"

namespace cuda_doctor::cache_test {

struct CachedFile {
  TempDir folder;
  // Beside that folder, as the cache takes no file in one of our own for an input.
  fs::path file = fs::temp_directory_path() / ("cache-test-" + std::to_string(getpid()));
  int runs = 0;

  ~CachedFile() { unlink(file.c_str()); }

  void write(const std::string& content) const {
    write_file(file, content);
    // A file that changes in the tick in which the work starts is never cached.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  std::string read(const std::function<void(Inputs&)>& meanwhile = [](Inputs& /*inputs*/) {}) {
    return Cache(folder / "cache").remember("key", [&](Inputs& inputs) {
      ++runs;
      inputs.files.insert(file);
      const std::string content = read_file(file);
      meanwhile(inputs);
      return Json(content);
    });
  }
};

TEST_CASE_FIXTURE(CachedFile, "a result is kept until its input changes") {
  write("old");
  CHECK(read() + read() == "oldold");
  CHECK(runs == 1);
  write("new");
  CHECK(read() == "new");
}

TEST_CASE_FIXTURE(CachedFile, "an input that changes while it is being read is not trusted") {
  write("old");
  CHECK(read([&](Inputs& /*inputs*/) { write("new"); }) == "old");
  CHECK(read() == "new");
}

TEST_CASE_FIXTURE(CachedFile, "nor is one that changed after an earlier stage read it") {
  const std::int64_t earlier = FileStates::now();
  write("new");
  read([&](Inputs& inputs) { inputs.read_since = earlier; });
  read();
  CHECK(runs == 2);
}

}  // namespace cuda_doctor::cache_test
