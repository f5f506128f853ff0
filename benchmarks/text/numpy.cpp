#include "libraries/numpy.hpp"

namespace bench {
namespace {

constexpr const char* setup = "import scipy.io; scipy.io._fast_matrix_market.PARALLELISM = 1";

// SciPy stops at the list of entries, while Tenspan goes on to build CSR.
const Forms registration("SciPy", {{"load_matrix_market",
                                    python_expression("scipy.io.mmread(file, spmatrix=False).data[:1]", setup)}});

const Forms tables("pandas",
                   {{"load_csv", python_expression("pd.read_csv(file).iat[0, 0]", "import pandas as pd")},
                    {"load_csv_decimal_comma",
                     python_expression("pd.read_csv(file, sep=';', decimal=',').iat[0, 0]", "import pandas as pd")},
                    {"load_csv_gzip",
                     python_expression("pd.read_csv(file, compression='gzip').iat[0, 0]", "import pandas as pd")}});

}  // namespace
}  // namespace bench
