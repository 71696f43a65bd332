#include "exec/process.h"

#include <doctest/doctest.h>

#include <atomic>

#include "exec/jobs.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {

TEST_CASE("a process reports how it ended") {
  CHECK(run_process({{"sh", "-c", "echo $0; exit 3", "a b"}}).output == "a b\n");
  CHECK(run_process({{"sh", "-c", "exit 3"}}).describe_end() == "exited with status 3");
  CHECK(run_process({{"sh", "-c", "kill -9 $$"}}).end == ProcessResult::End::signalled);
  CHECK(run_process({{"/no/such/program"}}).end == ProcessResult::End::not_started);
}

TEST_CASE("a flood of output keeps its start and its end") {
  const std::string output =
      run_process({{"sh", "-c", "echo first; head -c 20000000 /dev/zero; echo last"}}).output;
  CHECK(output.starts_with("first"));
  CHECK(output.ends_with("last\n"));
  CHECK(output.size() < 4000000);
}

TEST_CASE("the time limit ends the children of a process too") {
  const ProcessResult result = run_process({.arguments = {"sh", "-c", "sleep 60 & echo $!; wait"},
                                            .time_limit = std::chrono::seconds(1)});
  CHECK(result.end == ProcessResult::End::timed_out);
  // Until it is reaped, a dead process has an entry but no executable.
  std::error_code gone;
  CHECK_FALSE(fs::exists(fs::path("/proc") / trim(result.output) / "exe", gone));
}

TEST_CASE("each job runs once, and a failure stops the rest") {
  std::atomic<std::size_t> sum = 0;
  run_jobs(100, 4, "", [&](std::size_t job) { sum += job; });
  CHECK(sum == 4950);
  sum = 0;
  CHECK_THROWS_AS(run_jobs(100, 1, "", [&](std::size_t /*job*/) { throw Error("{}", ++sum); }),
                  Error);
  CHECK(sum == 1);
}

}  // namespace cuda_doctor
