#include "exec/jobs.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "exec/interrupt.h"
#include "exec/memory.h"
#include "util/files.h"

namespace cuda_doctor {
namespace {

using namespace std::chrono_literals;

// What a front end takes on a file heavy with Thrust or PyTorch headers.
constexpr std::uint64_t kMemoryPerJob = 2ULL << 30;

class ProgressBar {
 public:
  ProgressBar(std::string_view label, std::size_t total) : label_(label), total_(total) {}
  ~ProgressBar() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void draw(std::size_t done) {
    if (label_.empty() || isatty(STDERR_FILENO) == 0 || environment_variable("TERM") == "dumb") {
      return;
    }
    constexpr std::size_t kWidth = 24;
    const std::string filled(kWidth * done / total_, '#');
    const std::string line =
        fmt::format("\r[{:<{}}] {}/{} {}\033[K", filled, kWidth, done, total_, label_);
    std::fputs(line.c_str(), stderr);
    drawn_ = true;
  }

 private:
  std::string_view label_;
  std::size_t total_;
  bool drawn_ = false;
};

}  // namespace

unsigned available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

void run_jobs(std::size_t count, unsigned workers, std::string_view label,
              const std::function<void(std::size_t)>& job) {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t started = 0;
  std::size_t done = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (started < count && !failure) {
      if (started > done && available_memory() < kMemoryPerJob / 2) {
        changed.wait_for(lock, 200ms);
        continue;
      }
      const std::size_t index = started++;
      lock.unlock();
      std::exception_ptr thrown;
      try {
        throw_if_interrupted();
        job(index);
      } catch (...) {
        thrown = std::current_exception();
      }
      lock.lock();
      if (!failure) failure = thrown;
      ++done;
      changed.notify_all();
    }
  };

  // Jobs that start together have not grown yet, so free memory alone would admit too many.
  const std::size_t fitting = std::max<std::size_t>(1, available_memory() / kMemoryPerJob);
  std::vector<std::jthread> threads(std::min({count, fitting, std::max<std::size_t>(1, workers)}));
  for (std::jthread& thread : threads) thread = std::jthread(work);
  {
    ProgressBar bar(label, count);
    std::unique_lock lock(mutex);
    while (!changed.wait_for(lock, 300ms, [&] { return done == count || failure; })) bar.draw(done);
  }
  threads.clear();
  throw_if_interrupted();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cuda_doctor
