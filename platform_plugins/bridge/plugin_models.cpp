// Add this file to the platform's b_main and b_grid, and every model registered with
// platform-plugins appears under -m as Plugin<Name>.
//
// It only carries calls and values across. The decisions are in the Python package
// platform_plugins.bridge, where they can change without a relink.

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// ---- The CPython side, which needs nothing of the platform ----

namespace platform_plugins {

constexpr int protocol = 1; // equal to PROTOCOL in the Python half

using Lines = std::vector<std::string>;
using States = std::map<std::string, std::vector<int>>;
using Table = std::vector<std::vector<int>>;

// Memory lent to Python, read-only. `owner` lives for as long as any array refers to it.
struct Array {
    std::shared_ptr<const void> owner;
    const void *data;
    std::string dtype;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> strides; // in elements
};

inline Array lend(const std::vector<int> &values) {
    auto copy = std::make_shared<std::vector<int>>(values);
    return {copy, copy->data(), "intc", {std::ssize(values)}, {1}};
}

inline Array lend(const Table &rows) {
    const std::int64_t width = rows.empty() ? 0 : std::ssize(rows.front());
    auto flat = std::make_shared<std::vector<int>>();
    flat->reserve(rows.size() * static_cast<std::size_t>(width));
    for (const auto &row : rows) {
        if (std::ssize(row) != width) {
            throw std::invalid_argument("the features of X differ in their number of samples");
        }
        flat->insert(flat->end(), row.begin(), row.end());
    }
    return {flat, flat->data(), "intc", {std::ssize(rows), width}, {width, 1}};
}

// The caller of anything in this namespace holds the GIL.
namespace python {

struct Release {
    void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, Release>;

[[noreturn]] inline void throw_pending_error() {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    const Reference owned[] = {Reference(type), Reference(value), Reference(traceback)};
    const Reference text(PyUnicode_FromFormat("%s: %S", Py_TYPE(value)->tp_name, value));
    const Reference bytes(text ? PyUnicode_AsEncodedString(text.get(), "utf-8", "backslashreplace")
                               : nullptr);
    PyErr_Clear();
    throw std::runtime_error(bytes ? PyBytes_AsString(bytes.get()) : Py_TYPE(value)->tp_name);
}

inline Reference own(PyObject *result) {
    if (result == nullptr) throw_pending_error();
    return Reference(result);
}

inline Reference encode(std::nullptr_t) { return own(Py_NewRef(Py_None)); }

inline Reference encode(std::int64_t number) { return own(PyLong_FromLongLong(number)); }

// Names come from users' files, so bytes that are not UTF-8 make the round trip unchanged.
inline Reference encode(const std::string &text) {
    return own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

template <typename T> Reference encode(const std::vector<T> &items) {
    Reference list = own(PyList_New(std::ssize(items)));
    Py_ssize_t position = 0;
    for (const T &item : items) PyList_SetItem(list.get(), position++, encode(item).release());
    return list;
}

inline Reference encode(const States &states) {
    Reference dict = own(PyDict_New());
    for (const auto &[name, codes] : states) {
        if (PyDict_SetItem(dict.get(), encode(name).get(), encode(codes).get()) < 0) {
            throw_pending_error();
        }
    }
    return dict;
}

inline Reference encode(const Array &array) {
    using Owner = decltype(array.owner);
    auto owner = std::make_unique<Owner>(array.owner);
    const Reference capsule = own(PyCapsule_New(owner.get(), nullptr, [](PyObject *self) {
        delete static_cast<Owner *>(PyCapsule_GetPointer(self, nullptr));
    }));
    static_cast<void>(owner.release()); // now the capsule's
    const Reference address = own(PyLong_FromVoidPtr(const_cast<void *>(array.data)));
    return own(PyTuple_Pack(5, capsule.get(), address.get(), encode(array.dtype).get(),
                            encode(array.shape).get(), encode(array.strides).get()));
}

inline void decode(PyObject *, std::nullptr_t &) {}

inline void decode(PyObject *object, int &number) {
    if (!PyArg_Parse(object, "i", &number)) throw_pending_error();
}

inline void decode(PyObject *object, float &number) {
    if (!PyArg_Parse(object, "f", &number)) throw_pending_error();
}

inline void decode(PyObject *object, std::string &text) {
    const Reference bytes = own(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"));
    text.assign(PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get())));
}

inline void decode(PyObject *object, Lines &lines) {
    const Reference list = own(PySequence_List(object));
    for (Py_ssize_t position = 0; position < PyList_Size(list.get()); ++position) {
        decode(PyList_GetItem(list.get(), position), lines.emplace_back());
    }
}

// From a C-ordered array of T, which the Python half guarantees.
template <typename T> void decode(PyObject *object, std::vector<T> &numbers) {
    const Reference view = own(PyMemoryView_FromObject(object));
    const Py_buffer *buffer = PyMemoryView_GET_BUFFER(view.get());
    const T *first = static_cast<const T *>(buffer->buf);
    numbers.assign(first, first + buffer->len / static_cast<Py_ssize_t>(sizeof(T)));
}

template <typename... Arguments>
Reference call(const Reference &object, const char *method, const Arguments &...arguments) {
    return own(PyObject_CallMethodObjArgs(object.get(), encode(method).get(),
                                          encode(arguments).get()..., nullptr));
}

inline Reference bridge() { return own(PyImport_ImportModule("platform_plugins.bridge")); }

} // namespace python

class Gil {
  public:
    Gil() : state(PyGILState_Ensure()) {}
    Gil(const Gil &) = delete;
    Gil &operator=(const Gil &) = delete;
    ~Gil() { PyGILState_Release(state); }

  private:
    PyGILState_STATE state;
};

// One registered model. A Python exception leaves it as std::runtime_error("Type: message").
class PythonModel {
  public:
    explicit PythonModel(const std::string &name) {
        const Gil gil;
        model = python::call(python::bridge(), "create", name);
    }

    ~PythonModel() {
        const Gil gil;
        model.reset();
    }

    template <typename Result = std::nullptr_t, typename... Arguments>
    Result call(const char *method, const Arguments &...arguments) const {
        const Gil gil;
        Result result{};
        python::decode(python::call(model, method, arguments...).get(), result);
        return result;
    }

  private:
    python::Reference model;
};

// The platform's PyClassifier shares this interpreter. It calls Python without asking for the
// GIL, and Boost.Python cannot be finalised. So the main thread keeps the GIL, and Python runs
// until the process ends.
inline void start_python() {
    if (Py_IsInitialized()) return;
    PyConfig config;
    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    config.configure_c_stdio = 0;
    config.buffered_stdio = 0; // nothing would flush a plugin's output at exit
    const PyStatus status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    if (PyStatus_Exception(status)) {
        throw std::runtime_error(status.err_msg ? status.err_msg : "Python did not start");
    }
}

// The names to offer under -m. A failure costs only these, never the platform's own models.
inline Lines model_names() {
    try {
        start_python();
        const Gil gil;
        Lines names;
        python::decode(python::call(python::bridge(), "start", protocol).get(), names);
        return names;
    } catch (const std::exception &error) {
        std::cerr << "platform-plugins: the Plugin models are unavailable: " << error.what()
                  << "\nplatform-plugins: this program needs the package in a Python "
                  << PY_MAJOR_VERSION << '.' << PY_MINOR_VERSION
                  << " environment that is first on PATH\n";
        return {};
    }
}

} // namespace platform_plugins

// ---- The platform's side ----

#include "main/Models.h"

namespace platform_plugins {
namespace {

using bayesnet::Smoothing_t;
using torch::Tensor;

// The platform's own types are lent as they are, with any strides; others go as float64.
Array lend(const Tensor &given) {
    const auto type = given.scalar_type();
    const bool as_is = type == torch::kInt32 || type == torch::kFloat32;
    auto tensor = std::make_shared<Tensor>(given.to(torch::kCPU, as_is ? type : torch::kFloat64));
    const char *dtype = !as_is ? "float64" : type == torch::kInt32 ? "int32" : "float32";
    return {tensor, tensor->data_ptr(), dtype, tensor->sizes().vec(), tensor->strides().vec()};
}

using platform_plugins::lend;

class PluginClassifier final : public bayesnet::BaseClassifier {
  public:
    explicit PluginClassifier(const std::string &name) : model(name) {
        validHyperparameters = model.call<Lines>("getValidHyperparameters");
    }

    BaseClassifier &fit(Table &X, std::vector<int> &y, const Lines &features,
                        const std::string &className, States &states,
                        Smoothing_t smoothing) override {
        return train(lend(X), lend(y), features, className, states, smoothing, nullptr);
    }
    BaseClassifier &fit(Tensor &X, Tensor &y, const Lines &features, const std::string &className,
                        States &states, Smoothing_t smoothing) override {
        return train(lend(X), lend(y), features, className, states, smoothing, nullptr);
    }
    BaseClassifier &fit(Tensor &dataset, const Lines &features, const std::string &className,
                        States &states, Smoothing_t smoothing) override {
        return train(lend(dataset), nullptr, features, className, states, smoothing, nullptr);
    }
    BaseClassifier &fit(Tensor &dataset, const Lines &features, const std::string &className,
                        States &states, const Tensor &weights, Smoothing_t smoothing) override {
        return train(lend(dataset), nullptr, features, className, states, smoothing, lend(weights));
    }

    std::vector<int> predict(Table &X) override {
        return model.call<std::vector<int>>("predict", lend(X));
    }
    Tensor predict(Tensor &X) override {
        return torch::tensor(model.call<std::vector<int>>("predict", lend(X)), torch::kInt32);
    }
    std::vector<std::vector<double>> predict_proba(Table &X) override {
        const auto flat = model.call<std::vector<double>>("predict_proba", lend(X));
        const int classes = getClassNumStates();
        std::vector<std::vector<double>> rows;
        for (auto row = flat.begin(); row != flat.end(); row += classes) {
            rows.emplace_back(row, row + classes);
        }
        return rows;
    }
    Tensor predict_proba(Tensor &X) override {
        const auto flat = model.call<std::vector<double>>("predict_proba", lend(X));
        return torch::tensor(flat, torch::kFloat64).view({X.size(1), getClassNumStates()});
    }
    float score(Table &X, std::vector<int> &y) override {
        return model.call<float>("score", lend(X), lend(y));
    }
    float score(Tensor &X, Tensor &y) override {
        return model.call<float>("score", lend(X), lend(y));
    }

    void setHyperparameters(const nlohmann::json &hyperparameters) override {
        model.call("setHyperparameters", hyperparameters.dump());
    }
    bayesnet::status_t getStatus() const override {
        return static_cast<bayesnet::status_t>(model.call<int>("getStatus"));
    }
    int getNumberOfNodes() const override { return model.call<int>("getNumberOfNodes"); }
    int getNumberOfEdges() const override { return model.call<int>("getNumberOfEdges"); }
    int getNumberOfStates() const override { return model.call<int>("getNumberOfStates"); }
    int getClassNumStates() const override { return model.call<int>("getClassNumStates"); }
    Lines getNotes() const override { return model.call<Lines>("getNotes"); }
    std::string getVersion() override { return model.call<std::string>("getVersion"); }
    Lines show() const override { return model.call<Lines>("show"); }
    Lines graph(const std::string &title) const override {
        return model.call<Lines>("graph", title);
    }
    Lines topological_order() override { return model.call<Lines>("topological_order"); }
    std::string dump_cpt() const override { return model.call<std::string>("dump_cpt"); }

  private:
    void trainModel(const Tensor &, Smoothing_t) override {} // Python's fit calls its own hook

    template <typename Labels, typename Weights>
    BaseClassifier &train(const Array &X, const Labels &y, const Lines &features,
                          const std::string &className, const States &states, Smoothing_t smoothing,
                          const Weights &weights) {
        model.call("fit", X, y, features, className, states, static_cast<int>(smoothing), weights);
        return *this;
    }

    PythonModel model;
};

// Runs before main(), which is when the platform's own models register too.
[[maybe_unused]] const bool registered = [] {
    for (const std::string &name : model_names()) {
        platform::Models::instance()->registerFactoryFunction(
            name, [name] { return new PluginClassifier(name); });
    }
    return true;
}();

} // namespace
} // namespace platform_plugins
