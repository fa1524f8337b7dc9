// Stands in for b_main: runs the CPython side of the shipped file, one scenario per process.

#define PLATFORM_PLUGINS_WITHOUT_PLATFORM
#include "plugin_models.cpp"

#include <csignal>
#include <functional>
#include <thread>

using namespace platform_plugins;

namespace {

const Lines names = model_names(); // before main(), as in b_main

const Table X = {{0, 0, 1, 1}, {2, 0, 1, 2}};
const std::vector<int> y = {0, 0, 2, 2};
const Lines features = {"caf\xc3\xa9", "caf\xe9"}; // UTF-8 and Latin-1
const States states = {{features[0], {0, 1}}, {features[1], {0, 1, 2}}, {"class", {0, 1, 2}}};

void fit(const PythonModel &model, const Array &table, const States &given = states) {
    model.call("fit", table, lend(y), features, "class", given, 1, nullptr);
}

template <typename T> void print(const std::vector<T> &items) {
    for (const T &item : items) std::cout << item << '|';
    std::cout << '\n';
}

void print_error(const std::function<void()> &action) {
    try {
        action();
    } catch (const std::exception &error) {
        std::cout << error.what() << '\n';
    }
}

void classify() {
    const PythonModel model("PluginDecisionTree");
    model.call("setHyperparameters", R"({"max_depth": 1})");
    model.call("fit", lend(X), lend(y), features, "class", states, -1, nullptr);
    print(model.call<std::vector<int>>("predict", lend(X)));
    print(model.call<std::vector<double>>("predict_proba", lend(Table{{1, 0}, {0, 0}})));
    std::cout << model.call<float>("score", lend(X), lend(std::vector{0, 0, 2, 1})) << '\n';
    std::cout << model.call<int>("getNumberOfNodes") << '\n';
}

void arguments() {
    const PythonModel model("PluginEcho");
    // Samples x features floats, lent as their transpose; the labels are the last column.
    const auto rows =
        std::make_shared<std::vector<float>>(std::vector{.5F, 1.F, 0.F, 2.F, 3.F, 1.F});
    const Array dataset = {rows, rows->data(), "float32", {3, 2}, {1, 3}};
    model.call("fit", dataset, nullptr, features, "class", States{}, 2, lend(std::vector{1, 3}));
    print(model.call<Lines>("getNotes"));
    print(model.call<Lines>("show"));
}

void lifetime() {
    std::weak_ptr<const void> memory;
    {
        const PythonModel model("PluginEcho"); // which keeps X
        {
            const Array table = lend(X);
            memory = table.owner;
            fit(model, table);
        }
        std::cout << "kept " << !memory.expired() << '\n';
    }
    std::cout << "freed " << memory.expired() << '\n';
}

void leaks() {
    const auto round = [] {
        const PythonModel model("PluginEcho");
        fit(model, lend(X));
        model.call<Lines>("getNotes");
        model.call<std::vector<double>>("predict_proba", lend(X));
        try {
            model.call("setHyperparameters", "[]");
        } catch (const std::runtime_error &) {
        }
    };
    const PythonModel probe("PluginEcho");
    for (int batch = 0; batch < 2; ++batch) {
        for (int count = 0; count < 500; ++count) round();
        std::cout << probe.call<int>("allocated_blocks") << '\n';
    }
}

void errors() {
    const PythonModel model("PluginEcho");
    print_error([] { PythonModel("PluginNone"); });
    print_error([&] { model.call("predict", lend(X)); });
    print_error([&] { model.call("setHyperparameters", R"({"depth": 1})"); });
    print_error([&] { fit(model, lend(Table{{0, 1}, {0}})); });
    print_error([&] { fit(model, lend(Table{})); });
    for (const char *kind : {"plain", "exit", "unprintable"}) {
        print_error([&] { model.call("fail", kind); });
    }
    print_error([&] { model.call<int>("getVersion"); });
    print_error([&] { model.call<std::string>("getStatus"); });
    fit(model, lend(X));
    std::cout << "still usable " << model.call<int>("getClassNumStates") << '\n';
}

// PyClassifier initialises Python again, and then calls it without asking for the GIL.
void beside_pyclassifier() {
    const PythonModel model("PluginEcho");
    fit(model, lend(X));
    Py_Initialize();
    std::cout << "GIL held " << PyGILState_Check() << std::endl;
    PyRun_SimpleString("print('unfinalised output')");
    std::cout << "classes " << model.call<int>("getClassNumStates") << '\n';
}

void threads() {
    PyThreadState *const main_thread = PyEval_SaveThread();
    std::thread(classify).join();
    PyEval_RestoreThread(main_thread);
}

void signals() {
    for (const int number : {SIGINT, SIGPIPE}) {
        std::cout << (std::signal(number, SIG_DFL) == SIG_DFL ? "default" : "taken") << '\n';
    }
}

} // namespace

int main(int, char **argv) {
    const std::map<std::string, std::function<void()>> scenarios = {
        {"names", [] { print(names); }},
        {"classify", classify},
        {"arguments", arguments},
        {"lifetime", lifetime},
        {"leaks", leaks},
        {"errors", errors},
        {"beside_pyclassifier", beside_pyclassifier},
        {"threads", threads},
        {"signals", signals},
    };
    scenarios.at(argv[1])();
}
