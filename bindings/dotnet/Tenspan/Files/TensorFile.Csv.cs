using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Tenspan.Interop;

namespace Tenspan;

public static unsafe partial class TensorFile
{
    private delegate Status CsvOpener(
        string path, ElementType type, in NativeCsvOptions options,
        nint visit, nint user, out nint result);

    /// <summary>
    /// Reads a table of float, double, int or long, and finds its separator, decimal mark and header unless the
    /// options give them.
    /// </summary>
    /// <exception cref="IOException">The file is malformed or ambiguous, or a chosen column holds text.</exception>
    /// <exception cref="ArgumentException">A column is not there, or the type cannot hold a value.</exception>
    public static CsvTable<T> LoadCsv<T>(string path, CsvOptions? options = null) where T : unmanaged
    {
        (nint values, string[] names) = CallCsv(Native.tenspan_load_csv, path, ElementTypes.Of<T>(), options ?? new());
        return new(names, AnyTensor.From(values).As<T>());
    }

    /// <summary>Opens such a table, to read it in batches.</summary>
    public static CsvReader<T> OpenCsv<T>(string path, CsvOptions? options = null) where T : unmanaged
    {
        (nint reader, string[] names) = CallCsv(Native.tenspan_open_csv, path, ElementTypes.Of<T>(), options ?? new());
        return new(reader, names);
    }

    /// <summary>Writes a matrix, or a vector as one column, of float, double, int or long.</summary>
    /// <param name="path">The file.</param>
    /// <param name="values">They read back exactly.</param>
    /// <param name="names">One for each column. Without any, the file has no header.</param>
    /// <param name="separator">What stands between cells.</param>
    /// <param name="decimalMark">'.' or ','. It must differ from the separator.</param>
    public static void SaveCsv<T>(
        string path, NativeTensor<T> values, IReadOnlyList<string>? names = null, char separator = ',',
        char decimalMark = '.')
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(values);
        string[] header = [.. (names ?? []).Select(name => NativeText.Checked(name, nameof(names)))];
        Native.tenspan_save_csv(
            NativeText.Checked(path), values.Handle, header, header.Length, Ascii(separator), Ascii(decimalMark))
            .Check();
    }

    private static (nint Result, string[] Names) CallCsv(
        CsvOpener open, string path, ElementType type, CsvOptions options)
    {
        List<nint> texts = [];
        nint Copy(string? text)
        {
            texts.Add(Marshal.StringToCoTaskMemUTF8(text));
            return texts[^1];
        }

        try
        {
            NativeCsvColumn[] columns =
                [.. options.Columns.Select(one => new NativeCsvColumn(Copy(one.Name), one.Index))];
            nint[] missing = [.. options.Missing.Select(word => Copy(NativeText.Checked(word, nameof(options))))];
            fixed (NativeCsvColumn* firstColumn = columns)
            fixed (nint* firstWord = missing)
            {
                NativeCsvOptions native = ToNative(options) with
                {
                    Columns = firstColumn,
                    ColumnCount = columns.Length,
                    Missing = firstWord,
                    MissingCount = missing.Length,
                };
                nint result = 0;
                List<string[]> names = NativeText.Collect(
                    rows => open(Existing(path), type, native, Callbacks.AddPair, rows, out result).OfLookup());
                return (result, [.. names.Select(row => row[0])]);
            }
        }
        finally
        {
            texts.ForEach(Marshal.FreeCoTaskMem);
        }
    }

    /// <summary>All but the lists.</summary>
    private static NativeCsvOptions ToNative(CsvOptions options)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(options.MaxRows ?? 1, nameof(options.MaxRows));
        return new()
        {
            SkipLines = options.SkipLines,
            MaxRows = options.MaxRows ?? 0,
            Header = options.Header switch
            {
                null => CsvHeader.Detect,
                true => CsvHeader.With,
                false => CsvHeader.Without,
            },
            NumbersOnly = options.NumbersOnly ? 1 : 0,
            Separator = Ascii(options.Separator),
            DecimalMark = Ascii(options.DecimalMark),
        };
    }

    /// <summary>The C library takes 0 for a mark that the file is to decide.</summary>
    private static byte Ascii(char? mark, [CallerArgumentExpression(nameof(mark))] string? name = null) =>
        mark is '\0' or > '\x7f' ? throw new ArgumentException("The mark must be ASCII.", name) : (byte)(mark ?? 0);
}
