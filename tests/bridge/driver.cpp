// Stands in for b_main: runs the shipped file, one scenario per process.

#include "plugin_models.cpp"

#include <csignal>
#include <functional>
#include <thread>

using namespace platform_plugins;

namespace {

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

std::unique_ptr<bayesnet::BaseClassifier> create(const std::string &name) {
    return std::unique_ptr<bayesnet::BaseClassifier>(
        platform::Models::instance()->factories.at(name)());
}

void names() {
    for (const auto &entry : platform::Models::instance()->factories) {
        std::cout << entry.first << '|';
    }
    std::cout << '\n';
}

void every_fit() {
    const auto model = create("PluginEcho");
    const auto smoothing = bayesnet::Smoothing_t::CESTNIK;
    Table rows = X;
    std::vector<int> codes = y;
    States given = states;
    print(model->fit(rows, codes, features, "class", given, smoothing).getNotes());
    for (const auto type : {torch::kInt32, torch::kInt64, torch::kFloat32, torch::kFloat64}) {
        auto strided = Tensor({0, 2, 0, 0, 1, 1, 1, 2}, type).view({4, 2}).t();
        auto labels = torch::tensor(y, type);
        print(model->fit(strided, labels, features, "class", given, smoothing).getNotes());
    }
    auto dataset = Tensor({0, 0, 1, 1, 2, 0, 1, 2, 0, 0, 2, 2}, torch::kInt32).view({3, 4});
    print(model->fit(dataset, features, "class", given, smoothing).getNotes());
    const Tensor weights({1, 1, 2, 4}, torch::kFloat64);
    print(model->fit(dataset, features, "class", given, weights, smoothing).getNotes());
}

void every_answer() {
    const auto model = create("PluginKDB");
    print(model->getValidHyperparameters());
    model->setHyperparameters({R"({"k": 0})"});
    Table rows = X;
    std::vector<int> codes = y, one_wrong = {0, 0, 2, 1};
    States given = states;
    model->fit(rows, codes, features, "class", given, bayesnet::Smoothing_t::ORIGINAL);

    auto table = Tensor({0, 0, 1, 1, 2, 0, 1, 2}, torch::kInt32).view({2, 4});
    auto labels = torch::tensor(one_wrong, torch::kInt32);
    const Tensor predicted = model->predict(table), probabilities = model->predict_proba(table);
    print(model->predict(rows));
    print(predicted.values());
    print(std::vector{predicted.scalar_type() == torch::kInt32,
                      probabilities.scalar_type() == torch::kFloat64});
    print(probabilities.sizes().vec());
    print(probabilities.values());
    for (const auto &row : model->predict_proba(rows)) print(row);
    print(std::vector{model->score(rows, one_wrong), model->score(table, labels)});
    print(std::vector{model->getNumberOfNodes(), model->getNumberOfEdges(),
                      model->getNumberOfStates(), model->getClassNumStates(),
                      static_cast<int>(model->getStatus())});
    print(Lines{model->getVersion(), model->topological_order().at(0), model->show().at(0),
                model->graph("title").at(1), model->dump_cpt().substr(0, 8)});
}

// As b_main calls a model without --discretize.
void undiscretized() {
    const auto model = create("PluginEcho");
    auto table = Tensor({0.5, 1.5, 0, 1}, torch::kFloat32).view({2, 2});
    auto labels = Tensor({0, 1}, torch::kInt32);
    States none;
    model->fit(table, labels, {"size", "colour"}, "kind", none, bayesnet::Smoothing_t::ORIGINAL);
    std::cout << model->dump_cpt() << '\n';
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
        {"names", names},
        {"every_fit", every_fit},
        {"every_answer", every_answer},
        {"undiscretized", undiscretized},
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
