#include "compile/host_scan.h"

#include <fmt/ranges.h>

#include "binary/dwarf_types.h"
#include "compile/host_facts.h"
#include "compile/preprocessed.h"
#include "layout/host_questions.h"
#include "layout/tokens.h"
#include "toolchain/nvcc_steps.h"
#include "toolchain/scan_flags.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

// The host compiler's command, with the source and without output or phase.
std::vector<std::string> host_command(const CompileCommand& command, bool through_nvcc,
                                      const Workspace& workspace, Inputs& inputs) {
  std::vector<std::string> arguments = command.arguments;
  note_program(arguments.at(0), environment_variable("PATH"), inputs);
  if (through_nvcc) {
    arguments = words_of(nvcc_options_for_scan(
        parse_nvcc_options({arguments.begin() + 1, arguments.end()}, command.directory)));
    arguments.insert(arguments.begin(), {command.arguments[0], "-dryrun", "-c", command.file});
    if (!command.file.ends_with(".c")) arguments.insert(arguments.end(), {"-x", "c++"});
    const NvccSteps steps = parse_nvcc_steps(workspace.run(arguments));
    const auto compiles = steps.of_kind(NvccStep::Kind::host_compile);
    if (compiles.size() != 1 || !steps.replayable) throw Error("nvcc's steps were not recognised");
    arguments = compiles[0]->arguments;
    note_program(arguments[0], environment_variable("PATH"), inputs);
    inputs.repeatable = inputs.repeatable && steps.repeatable;
  }
  // A command may build several sources, or link them too.
  static const std::set<std::string> kInputSuffixes = {".c",  ".cc", ".cpp", ".cxx",
                                                       ".cu", ".o",  ".a",   ".so"};
  std::vector<std::string> kept = {arguments[0]};
  for (const std::string& word : host_flags_for_scan({arguments.begin() + 1, arguments.end()})) {
    const bool is_input = !word.starts_with('-') && kept.back() != "-include" &&
                          kInputSuffixes.contains(fs::path(word).extension());
    if (!is_input && fs::path(command.directory) / word != command.file) kept.push_back(word);
  }
  kept.push_back(command.file);
  return kept;
}

std::string class_names_in(std::string_view source) {
  std::set<std::string_view> names;
  Lexer lexer(source);
  bool in_head = false;
  int parentheses = 0;
  while (const std::optional<Token> token = lexer.next()) {
    if (*token == "<" && token->text.data() + 2 < source.end() &&
        std::string_view(token->text.data(), 3) == "<<<") {
      names.insert(kKernelSyntax);
    }
    if (*token == "__global__" || *token == "threadIdx") names.insert(kKernelSyntax);
    // After `}` may come the name of `typedef struct { ... } Name;`.
    if (*token == "struct" || *token == "class" || *token == "union" || *token == "}") {
      in_head = true;
      parentheses = 0;
    } else if (in_head) {
      parentheses += static_cast<int>(*token == "(") - static_cast<int>(*token == ")");
      if (parentheses == 0 && token->is_word()) names.insert(token->text);
      in_head =
          *token != "{" && *token != ";" && (parentheses > 0 || (*token != "<" && *token != ":"));
    }
  }
  return fmt::format(" {} ", fmt::join(names, " "));
}

UnitScan run_host_unit(const CompileCommand& command, bool through_nvcc,
                       const CheckContext& context, Inputs& inputs, std::string* class_names) {
  SourcesRead read;
  UnitScan result = with_outcome(read.inputs, [&](UnitScan& scan) {
    const Workspace workspace(command, context);
    std::vector<std::string> arguments =
        host_command(command, through_nvcc, workspace, read.inputs);
    const fs::path text = workspace / "source.ii";
    std::vector<std::string> preprocessing = arguments;
    preprocessing.insert(preprocessing.end(), {"-E", "-w", "-o", text});
    preprocess(workspace, preprocessing, text, "", read);
    scan.sources.assign(read.own_files.begin(), read.own_files.end());
    if (class_names != nullptr) {
      *class_names = class_names_in(read_file(text));
      scan.unread_macros =
          unread_macros(defined_macros(parse_nvcc_options(arguments, command.directory)), read);
      return;
    }
    const fs::path object = workspace / "host.o";
    for (std::string& flag : type_information_flags(read.is_clang))
      arguments.push_back(std::move(flag));
    arguments.insert(arguments.end(), {"-c", "-o", object});
    workspace.run(arguments);
    RealPaths paths(command.directory);
    scan.host = host_facts_of(read_host_types(object, HostQuestions::kPrefix), object, paths);
  });
  inputs.add(read.inputs);
  return result;
}

}  // namespace

UnitScan preprocess_host_unit(const CompileCommand& command, bool through_nvcc,
                              const CheckContext& context, Inputs& inputs,
                              std::string& class_names) {
  return run_host_unit(command, through_nvcc, context, inputs, &class_names);
}

UnitScan scan_host_unit(const CompileCommand& command, bool through_nvcc,
                        const CheckContext& context, Inputs& inputs) {
  return run_host_unit(command, through_nvcc, context, inputs, nullptr);
}

}  // namespace cuda_doctor
