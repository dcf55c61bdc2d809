"""C and C++. A line that uses a symbol says `//> symbol`, and no other line may be certain."""

import json
import re
from collections import defaultdict

import pytest

from margent_daemon.sources.code.languages.c.conventions import is_test
from margent_daemon.sources.code.languages.c.reader import read

C = {
    "include/jobs/job.h": """#ifndef JOB_H
#define JOB_H
#define API __attribute__((visibility("default")))
#define RETRY(job) job_run(job) //> job_run
typedef struct queue queue_t;
typedef enum { IDLE, BUSY } state_t;
struct job { state_t state; int (*run)(struct job *); union { int fd; } as; int link; };
API int job_run(struct job *job); //> API
API struct job *job_next(queue_t *queue); //> API
extern int job_count;
#endif
""",
    "src/all.h": "#include <jobs/job.h>\n#include <time.h>\n",
    "src/util/time.h": "int now(void);\n",
    "src/job.c": """#include "all.h"
struct queue { struct job *first; };
int job_count = 0;
static int step(struct job *job);
static const struct job idle = {.state = IDLE, .run = step}; //> IDLE job.state src/job.c::step
static int step(struct job *job) { return job->as.fd; } //> job.as.fd
#ifdef FAST
int job_run(struct job *job) {
#else
int job_run(struct job *job) {
#endif
    job_count++; //> job_count
    EACH(job) { step(job); } //> src/job.c::step
    return container_of(job, struct job, link)->run(job); //> job.link
}
struct job *job_next(queue_t *queue) { return queue->first; } //> queue.first
""",
    "src/main.c": """#include "all.h"
static int step(void) { return 0; }
int main(void) {
    int job_count = step(); //> src/main.c::step
#if defined(RETRY) //> RETRY
    RETRY(0); //> RETRY
#else
    job_run(0); //> job_run
#endif
    return job_next(0)->state + job_count; //> job_next job.state
}
""",
    "tests/test_job.c": '#include "jobs/job.h"\nvoid check(void) { job_run(0); } //> job_run\n',
}
CPP = {
    "db/table.h": """#pragma once
namespace db {
class Row;
struct Base { void Touch(); };
class DB_EXPORT Table final : public Base {
 public:
  explicit Table(int size);
  Row* Find(int key) const LOCKS_EXCLUDED(mutex_);
  template <typename Row> void Each(Row row) { row.Save(); }
 private:
  std::vector<std::unique_ptr<Row>> rows_ GUARDED_BY(mutex_);
};
enum class Mode { kRead };
int Open(Mode mode);
}
""",
    "db/row.h": "namespace db { class Row { public: void Save(); int size(); }; }\n",
    "db/table.cc": """#include "db/table.h"
#include "row.h"
using namespace db;
namespace { int Limit() { return 1; } }
Table::Table(int size) : rows_(Limit()) {} //> Table.rows_ db/table.cc::Limit
Row* Table::Find(int key) const {
  Touch(); //> Base.Touch
  for (const auto& row : rows_) row->Save(); //> Table.rows_ Row.Save
  return rows_[key].get(); //> Table.rows_
}
""",
    "app/main.cpp": """#include "db/table.h"
#include "db/row.h"
namespace other { int Open(int); }
namespace { int Limit() { return 2; } }
using db::Table;
int Count(std::vector<db::Row>* rows) {
  other::Open(rows->size() + Limit());
  return rows->front().size(); //> Row.size
}
TEST(Tables, Open) {
  Table table(db::Open(db::Mode::kRead)); //> Table.Table db::Open Mode.kRead
  auto made = std::make_unique<Table>(1); //> Table.Table
  made->Find(1) //> Table.Find
      ->Save(); //> Row.Save
}
""",
}


def scan(lab, files):
    for name, text in files.items():
        lab.write(name, text)
    lab.text("scan")


@pytest.mark.parametrize("files", [C, CPP], ids=["c", "cpp"])
def test_the_certain_uses_are_those_that_the_compiler_would_find(lab, files):
    scan(lab, files)
    marked = defaultdict(set)
    for file, text in files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for symbol in re.findall(r"\S+", line.partition("//>")[2]):
                marked[symbol].add((file, number))
    found = {
        symbol: {
            (use["file"], use["line"])
            for use in lab.json("code", "uses", symbol)["uses"]
            if use["certain"] and use["kind"] != "import"
        }
        for symbol in marked
    }
    assert found == marked


def test_a_prototype_and_its_body_are_one_symbol_and_static_ones_are_two(lab):
    scan(lab, C | CPP)
    assert lab.text("code", "uses", "job_next").startswith("src/job.c:16 ")
    assert lab.text("code", "uses", "Table").startswith("db/table.h:5 ")
    assert lab.text("code", "uses", "db::Table::Find").startswith("db/table.cc:6 ")
    assert lab.json("code", "uses", "job_run", "--file", "include/jobs/job.h")["total"] == 3
    assert {use["file"] for use in lab.json("code", "uses", "db")["uses"]} == {
        "app/main.cpp",
        "db/table.cc",
    }
    assert "ambiguous: 2" in lab.run("code", "uses", "step").stdout
    assert lab.json("code", "imports", "src/all.h")["files"] == ["include/jobs/job.h"]


def test_a_source_that_nothing_includes_has_dependents(lab):
    scan(lab, C | CPP)
    assert "src/main.c" in lab.text("impact", "src/job.c")
    assert "tests/test_job.c" in lab.text("impact", "src/job.c")
    assert "app/main.cpp" in lab.text("impact", "db/table.cc")
    assert "linker" in lab.text("code", "importers", "src/job.c")
    assert "include/jobs/job.h declares it" in lab.text("code", "uses", "BUSY")
    assert "TEST may call it" in lab.text("code", "uses", "Tables.Open")


def test_includes_follow_an_ignored_compilation_database_as_it_changes(lab, tmp_path):
    def compiled(**how):
        entry = {"directory": "/elsewhere/app/build", "file": "../src/main.c", **how}
        scan(lab, {"build/compile_commands.json": json.dumps([entry])})
        return lab.json("code", "imports", "src/main.c")["files"]

    files = dict.fromkeys(["src/near/config.h", "far away/config.h", "other/config.h"], "")
    scan(lab, files | {".gitignore": "build/\n", "src/main.c": '#include "config.h"\n'})
    assert lab.json("code", "imports", "src/main.c")["files"] == ["src/near/config.h"]
    command = 'cc -isystem ../other -I"/elsewhere/app/far away" -c ../src/main.c'
    assert compiled(command=command) == ["far away/config.h"]
    assert compiled(arguments=["cc", "-I", "../other"]) == ["other/config.h"]
    assert compiled(command="cc -I../../other -I/other -I.") == []
    assert compiled(command=7) == ["src/near/config.h"]

    assert compiled(command="cc -I../other") == ["other/config.h"]
    (lab.path / "build").rename(tmp_path / "outside")
    (lab.path / "build").symlink_to(tmp_path / "outside")
    lab.text("scan")
    assert lab.json("code", "imports", "src/main.c")["files"] == ["src/near/config.h"]


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("DECLARE(const char *) version(void);", ["version"]),
        ("UNUSED(static int twice(int n)) { return n; }", ["twice"]),
        ("static BOOL WINAPI handler(DWORD signal) { return 0; }", ["handler"]),
        ("typedef int (CALLBACK *hook)(void);", ["hook"]),
        ("struct s {\n  COMMON_FIELDS\n  LIST_ENTRY(s) link;\n};", ["s", "s.link"]),
        ("BEGIN_NAMESPACE\nclass DB { DB(); ~DB(); };\nEND_NAMESPACE", ["DB", "DB.DB", "DB.~DB"]),
        ("class W : public Q {\n  Q_OBJECT\n public:\n  void f() NOEXCEPT;\n};", ["W", "W.f"]),
        (
            '#ifdef __cplusplus\nextern "C" {\n#endif\nint class;\n#ifdef __cplusplus\n}\n#endif',
            ["class"],
        ),
    ],
)
def test_macros_do_not_hide_declarations(source, names):
    facts = read(source, ".h")
    assert ([one.name for one in facts.definitions], facts.has_errors) == (names, False)


def test_tests_are_told_by_their_names():
    tests = ["db/table_test.cc", "test/fs.c", "src/test-fs.c", "a/TableTest.cpp", "a_unittest.cc"]
    assert list(filter(is_test, [*tests, "src/latest.c", "contest/a.c", "testify.h"])) == tests
