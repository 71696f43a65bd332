#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "finding/rule_pages.h"
#include "util/text.h"
#include "util/version.h"

// The man page and the completions come from the parser's own options, so they cannot drift.
namespace cuda_doctor {
namespace {

struct OptionHelp {
  std::vector<std::string> names;  // empty for an argument
  std::string value;               // empty for a flag
  std::string choices;             // separated by spaces; empty when files are the best guess
  std::string description;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::vector<OptionHelp> options;
};

OptionHelp describe_option(const CLI::Option& option, const std::string& command) {
  static const RE2 kChoices(R"(\{([^}]*)\})");
  OptionHelp help{.description = option.get_description()};
  for (const std::string& name : option.get_snames()) help.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) help.names.push_back("--" + name);
  if (option.get_expected_max() == 0 || option.get_type_size() == 0) return help;
  const std::string type = option.get_type_name();
  help.value = type.substr(0, type.find(':'));
  if (std::string listed; RE2::PartialMatch(type, kChoices, &listed)) {
    help.value = replace_all(listed, ",", "|");
    help.choices = replace_all(listed, ",", " ");
  } else if (help.value == "RULE" || (command == "rules" && help.names.empty())) {
    std::vector<std::string_view> ids;
    for (const RulePage& page : rule_pages()) ids.push_back(page.id.text());
    help.choices = fmt::format("{}", fmt::join(ids, " "));
  } else if (help.value == "TEXT" && help.names.empty()) {
    help.value = option.get_name();
  }
  return help;
}

std::vector<CommandHelp> describe_commands(const CLI::App& app) {
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      commands.back().options.push_back(describe_option(*option, command->get_name()));
    }
  }
  return commands;
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(text, "\\", "\\e"), "-", "\\-");
}

std::string man_page(const std::vector<CommandHelp>& commands) {
  std::string page = fmt::format(R"(.TH CUDA\-DOCTOR 1 "" "cuda-doctor {}" "User Commands"
.SH NAME
cuda\-doctor \- tell why CUDA code will not build, load or run right
.SH SYNOPSIS
.B cuda\-doctor
.I command
.RI [ options ]
.RI [ arguments ]
.SH DESCRIPTION
Asks the compiler, needs no GPU, and tries its advice before giving it.
For \fBcheck\fR, flags after \fB\-\-\fR go to nvcc.
\fBcheck \-p\fR runs the compilers that the compilation database names, so it deserves the same
trust as building the project.
.SH COMMANDS
)",
                                 tool_version());
  for (const CommandHelp& command : commands) {
    page += fmt::format(".SS {}\n{}.\n", command.name, roff(command.description));
    for (const OptionHelp& option : command.options) {
      const std::string names = fmt::format("{}", fmt::join(option.names, ", "));
      page += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(names),
                          names.empty() ? "" : " ", roff(option.value), roff(option.description));
    }
  }
  return page + R"(.SH EXIT STATUS
.IP 0
Everything asked for was checked, and nothing reaches \fB\-\-fail\-on\fR.
.IP 1
A finding reaches \fB\-\-fail\-on\fR.
.IP 2
Wrong usage or unreadable input.
.IP 3
Something asked for could not be checked.
.SH ENVIRONMENT
.IP NO_COLOR
Turns colour off.
.IP TMPDIR
Where compilers work.
.IP XDG_CACHE_HOME
Where results are kept between runs.
.SH FILES
.IP \&.cuda\-doctor.toml
Sets \fBignore\fR, \fBbaseline\fR and \fBfail\-on\fR for its folder and those below.
.SH SEE ALSO
.BR nvcc (1)
)";
}

std::string bash_completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string values;
  std::string words;
  for (const CommandHelp& command : commands) {
    names += command.name + " ";
    std::string options;
    for (const OptionHelp& option : command.options) {
      if (option.names.empty() && !option.choices.empty()) {
        words += fmt::format("    {}:[!-]* | {}:) words='{}' ;;\n", command.name, command.name,
                             option.choices);
      }
      for (const std::string& name : option.names) {
        options += name + " ";
        if (option.value.empty()) continue;
        values += fmt::format("    {}:{}) words='{}' ;;\n", command.name, name, option.choices);
      }
    }
    words += fmt::format("    {}:-*) words='{}' ;;\n", command.name, options);
  }
  return fmt::format(R"sh(_cuda_doctor() {{
  local command=${{COMP_WORDS[1]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else case $command:$3 in
{}    *) case $command:$2 in
{}    esac ;;
  esac fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _cuda_doctor cuda-doctor
)sh",
                     names, values, words);
}

std::string zsh_specification(const OptionHelp& option, const std::string& name) {
  static const RE2 kSpecial(R"([\[\]:\\])");
  std::string description = option.description;
  RE2::GlobalReplace(&description, kSpecial, "\\\\\\0");
  const std::string action = option.choices.empty() ? "_files" : "(" + option.choices + ")";
  if (name.empty()) return "*:argument:" + action;
  return fmt::format("*{}[{}]{}", name, description,
                     option.value.empty() ? "" : ":value:" + action);
}

std::string zsh_completion(const std::vector<CommandHelp>& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name + ":" + command.description);
    cases += fmt::format("  {}) _arguments", command.name);
    for (const OptionHelp& option : command.options) {
      for (const auto& name : option.names.empty() ? std::vector<std::string>(1) : option.names) {
        cases += " \\\n    " + shell_join({zsh_specification(option, name)});
      }
    }
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef cuda-doctor
if ((CURRENT == 2)); then
  local -a known=({})
  _describe command known
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     shell_join(names), cases);
}

std::string fish_completion(const std::vector<CommandHelp>& commands) {
  std::string script;
  for (const CommandHelp& command : commands) {
    script += fmt::format("complete -c cuda-doctor -f -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, shell_join({command.description}));
    for (const OptionHelp& option : command.options) {
      if (option.names.empty() && option.choices.empty()) continue;
      script +=
          fmt::format("complete -c cuda-doctor -n '__fish_seen_subcommand_from {}'", command.name);
      for (const std::string& name : option.names) {
        script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!option.value.empty() && !option.names.empty()) script += " -r";
      if (!option.choices.empty()) script += fmt::format(" -f -a '{}'", option.choices);
      script += fmt::format(" -d {}\n", shell_join({option.description}));
    }
  }
  return script;
}

}  // namespace

CommandRunner define_generate(CLI::App& command) {
  const auto what = std::make_shared<std::string>();
  command.add_option("what", *what, "The man page, or a shell's completions")
      ->required()
      ->check(CLI::IsMember({"man", "bash", "zsh", "fish"}));
  return [what, &command] {
    const auto write = *what == "man"    ? man_page
                       : *what == "bash" ? bash_completion
                       : *what == "zsh"  ? zsh_completion
                                         : fish_completion;
    write_standard_output(write(describe_commands(*command.get_parent())));
    return 0;
  };
}

}  // namespace cuda_doctor
