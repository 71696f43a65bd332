#pragma once

#include <fmt/format.h>

#include <bitset>
#include <random>
#include <string>
#include <utility>
#include <vector>

// Small kernels of branches, loops, calls and barriers, as source text and as a host simulation.

namespace cuda_doctor::kernel_tests {

inline constexpr int kRandomBlock = 64;

// `t` is the thread, `i` the innermost loop's counter and `n` the kernel's argument.
struct Formula {
  const char* text;
  int (*value)(int t, int i, int n);
};
#define FORMULA(expression)                                               \
  Formula {                                                               \
#expression, []([[maybe_unused]] int t, [[maybe_unused]] int i,       \
                    [[maybe_unused]] int n) -> int { return expression; } \
  }

// Many depend on the thread and still part nobody, or only for some `n`.
inline const std::vector<Formula> kConditions{FORMULA(t < 32),
                                              FORMULA(t < 20),
                                              FORMULA(t % 2 == 0),
                                              FORMULA(t < n),
                                              FORMULA(t >= n),
                                              FORMULA(t < 64),
                                              FORMULA(t > 70),
                                              FORMULA(n > 40),
                                              FORMULA(n % 2 == 0),
                                              FORMULA(i == 1),
                                              FORMULA(i < 64),
                                              FORMULA(t / 64 == i),
                                              FORMULA(t + i < 64 && n > 5),
                                              FORMULA(t == 0 || n > 9),
                                              FORMULA((t ^ 5) < 64),
                                              FORMULA(t / 32 == 1)};

struct LoopForm {
  Formula start;
  Formula goes_on;
  int step;
};
inline const std::vector<LoopForm> kLoops{
    {FORMULA(0), FORMULA(i < 3), 1},    {FORMULA(t), FORMULA(i < 128), 64},
    {FORMULA(t), FORMULA(i < 96), 64},  {FORMULA(t), FORMULA(i < n), 64},
    {FORMULA(0), FORMULA(i < n), 64},   {FORMULA(t), FORMULA(i < t + 2), 1},
    {FORMULA(0), FORMULA(i < t % 3), 1}};
#undef FORMULA

struct Statement {
  enum class Kind { meet, work, branch, loop, call, leave, loop_break, loop_continue };

  Kind kind;
  std::size_t choice = 0;  // of a condition or a loop; whether a call is inlined
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};
using Statements = std::vector<Statement>;

inline Statements random_statements(std::mt19937& random, int depth, bool in_loop) {
  using enum Statement::Kind;
  Statements statements;
  for (auto count = 1 + random() % 3; count > 0; --count) {
    const auto roll = random() % (depth == 0 ? 6 : 14);
    Statement& one = statements.emplace_back(Statement{roll < 2 ? meet : work});
    if (roll == 5) {
      const auto jump = in_loop ? random() % 3 : 0;
      one = {branch, random() % kConditions.size(), Statements(random() % 2, {work})};
      one.body.push_back({jump == 0 ? leave : jump == 1 ? loop_break : loop_continue});
    } else if (roll >= 12) {
      one = {call, random() % 2, random_statements(random, depth - 1, false)};
    } else if (roll >= 10) {
      one = {loop, random() % kLoops.size(), random_statements(random, depth - 1, true)};
    } else if (roll >= 6) {
      one = {branch, random() % kConditions.size(), random_statements(random, depth - 1, in_loop)};
      if (random() % 3 == 0) one.otherwise = random_statements(random, depth - 1, in_loop);
    }
  }
  return statements;
}

// The functions that the statements call are added to `before`.
inline std::string source_of(const Statements& statements, const std::string& meeting,
                             std::string& before) {
  using enum Statement::Kind;
  std::string text;
  for (const Statement& one : statements) {
    const std::string body = source_of(one.body, meeting, before);
    if (one.kind == meet) text += meeting + ";\n";
    if (one.kind == work) text += "out[t] += i;\n";
    if (one.kind == leave) text += "return;\n";
    if (one.kind == loop_break) text += "break;\n";
    if (one.kind == loop_continue) text += "continue;\n";
    if (one.kind == branch) {
      text += fmt::format("if ({}) {{\n{}}}\n", kConditions[one.choice].text, body);
      if (!one.otherwise.empty())
        text += "else {\n" + source_of(one.otherwise, meeting, before) + "}\n";
    } else if (one.kind == loop) {
      const LoopForm& form = kLoops[one.choice];
      text += fmt::format("for (int i = {}; {}; i += {}) {{\n{}}}\n", form.start.text,
                          form.goes_on.text, form.step, body);
    } else if (one.kind == call) {
      const std::size_t name = before.size();
      before +=
          fmt::format("__device__ {} void f{}(int* out, const int& t, int i, int n) {{\n{}}}\n",
                      one.choice == 0 ? "__noinline__" : "__forceinline__", name, body);
      text += fmt::format("f{}(out, t, i, n);\n", name);
    }
  }
  return text;
}

// Runs each statement for all threads that come to it. A kernel is faulty if a thread is passed
// over by a meeting of its group, and later works or comes to a meeting. Work in the other side of
// the same `if` is not later.
class Simulation {
 public:
  Simulation(const Statements& kernel, int n, int group_size) : n_(n), group_size_(group_size) {
    Scope scope{std::vector<int>(kRandomBlock)};
    run(kernel, Threads().set(), scope);
  }

  bool is_faulty() const { return is_faulty_; }

 private:
  using Threads = std::bitset<kRandomBlock>;
  struct Scope {
    std::vector<int> i;
    Threads broke;
    Threads continued;
  };

  Threads where(const Formula& condition, Threads threads, const Scope& scope) const {
    for (int t = 0; t < kRandomBlock; ++t)
      threads[t] = threads[t] && condition.value(t, scope.i[t], n_) != 0;
    return threads;
  }

  void meet(const Threads& threads) {
    is_faulty_ = is_faulty_ || (threads & passed_over_).any();
    for (int first = 0; first < kRandomBlock; first += group_size_) {
      const Threads group = Threads().set() >> (kRandomBlock - group_size_) << first;
      if ((threads & group).any()) passed_over_ |= group & ~threads;
    }
  }

  Threads run_loop(const Statement& loop, Threads threads, const Scope& outer) {
    const LoopForm& form = kLoops[loop.choice];
    Scope scope{outer.i};
    for (int t = 0; t < kRandomBlock; ++t) scope.i[t] = form.start.value(t, 0, n_);
    Threads done;
    while (threads.any()) {
      const Threads staying = where(form.goes_on, threads, scope);
      done |= threads & ~staying;
      threads = run(loop.body, staying, scope);
      threads |= std::exchange(scope.continued, {});
      for (int& i : scope.i) i += form.step;
    }
    return done | scope.broke;
  }

  Threads run_branch(const Statement& branch, const Threads& threads, Scope& scope) {
    const Threads taken = where(kConditions[branch.choice], threads, scope);
    const Threads passed_before = passed_over_;
    Threads after = run(branch.body, taken, scope);
    const Threads excused_before = excused_;
    excused_ |= passed_over_ & ~passed_before;
    after |= run(branch.otherwise, threads & ~taken, scope);
    excused_ = excused_before;
    return after;
  }

  // Returns the threads that come out at the end.
  Threads run(const Statements& statements, Threads threads, Scope& scope) {
    using Kind = Statement::Kind;
    for (const Statement& one : statements) {
      if (one.kind == Kind::meet) meet(threads);
      if (one.kind == Kind::work && (threads & passed_over_ & ~excused_).any()) is_faulty_ = true;
      if (one.kind == Kind::branch) threads = run_branch(one, threads, scope);
      if (one.kind == Kind::loop) threads = run_loop(one, threads, scope);
      if (one.kind == Kind::call) run(one.body, threads, scope);
      if (one.kind == Kind::loop_break) scope.broke |= threads;
      if (one.kind == Kind::loop_continue) scope.continued |= threads;
      if (one.kind >= Kind::leave) return {};
    }
    return threads;
  }

  int n_;
  int group_size_;
  Threads passed_over_;
  Threads excused_;
  bool is_faulty_ = false;
};

}  // namespace cuda_doctor::kernel_tests
