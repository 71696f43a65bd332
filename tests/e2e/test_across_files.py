"""Types that two files lay out differently, in one run and in shards."""

from __future__ import annotations

from project_support import ONLY_SOURCES, ProjectTest, verdicts
from support import problems

HEADER = """#ifndef REAL
#define REAL float
#endif
typedef struct { REAL mass; int id; } Body;
"""
LAUNCH = '__global__ void step(Body) {}\nextern "C" void launch(Body* b) { step<<<1, 1>>>(*b); }\n'
CALLER = 'extern "C" void launch(Body*);\nint main() { Body b{}; launch(&b); }\n'
ACROSS = [("layout-mismatch-across-files", "Body")]


class AcrossFiles(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("body.h", HEADER)
        self.write("step.cu", '#include "body.h"\n' + LAUNCH)
        self.write("main.cpp", '#include "body.h"\n' + CALLER)

    def test_a_macro_that_one_target_lacks(self) -> None:
        self.write_database(
            "nvcc -DREAL=double -c step.cu -o lib.dir/s.o", "g++ -DOTHER -c main.cpp -o app.dir/m.o"
        )
        report = self.check_project(exit_code=1)
        self.assertEqual(verdicts(report), ACROSS)
        fix = problems(report)[0]["fixes"][0]
        self.assertTrue(fix["verified"])
        self.assertIn("main.cpp with -DREAL=double", fix["summary"])

    def test_a_c_file(self) -> None:
        self.write("fill.c", '#include "body.h"\nvoid fill(Body* b) { b->id = 1; }\n')
        self.write_database("nvcc -c step.cu", "gcc -DREAL=double -c fill.c")
        self.assertEqual(verdicts(self.check_project()), ACROSS)

    def test_a_project_built_in_two_precisions(self) -> None:
        self.write_database(
            *(
                f"{compiler} -DREAL={real} -c {file} -o {real}/{file}.o"
                for real in ("float", "double")
                for compiler, file in (("nvcc", "step.cu"), ("g++", "main.cpp"))
            )
        )
        self.assertEqual(self.check_project(exit_code=0)["findings"], [])

    def test_a_second_definition_counts_only_if_a_call_passes_it(self) -> None:
        other = "struct Body { int id; double mass; };\n"
        self.write_database("nvcc -c step.cu", "g++ -c main.cpp")
        self.write("main.cpp", other + CALLER)
        self.assertEqual(verdicts(self.check_project()), ACROSS)
        self.write("main.cpp", other + "int main() { Body b{}; return b.id; }\n")
        self.assertEqual(verdicts(self.check_project()), [])

    def test_two_programs_with_the_same_names(self) -> None:
        other = "struct Body { int id; double mass; };\n"
        self.write("other.cu", other + LAUNCH)
        self.write("other_main.cpp", other + CALLER)
        self.write_database(
            "nvcc -c step.cu -o one.dir/step.o",
            "g++ -c main.cpp -o one.dir/main.o",
            "nvcc -c other.cu -o two.dir/other.o",
            "g++ -c other_main.cpp -o two.dir/main.o",
        )
        self.assertEqual(self.check_project(exit_code=0)["findings"], [])

    def test_shards_merge_into_what_one_run_gives(self) -> None:
        self.write_database("nvcc -c step.cu", "g++ -DREAL=double -c main.cpp")
        whole = self.check_project(exit_code=1)
        for index in (1, 2):
            options = ["--shard", f"{index}/2", "--format", "json", "--output", f"{index}.json"]
            self.assertEqual(self.doctor("check", "-p", ".", *ONLY_SOURCES, *options).returncode, 0)
        merged = self.report("report", "1.json", "2.json", exit_code=1)
        self.assertEqual(merged["summary"], whole["summary"])
        keys = ("rule", "severity", "subject", "message", "location")
        self.assertEqual(
            [[finding[key] for key in keys] for finding in merged["findings"]],
            [[finding[key] for key in keys] for finding in whole["findings"]],
        )
        self.assertIn("2", str(self.report("report", "1.json", exit_code=3)["not_checked"]))
