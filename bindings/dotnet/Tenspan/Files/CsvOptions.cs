namespace Tenspan;

/// <summary>A column of a CSV file. A name or an index converts to one.</summary>
public readonly struct CsvColumn
{
    private CsvColumn(string? name, long index) => (Name, Index) = (name, index);

    internal string? Name { get; }

    internal long Index { get; }

    /// <summary>The column with this name.</summary>
    public static implicit operator CsvColumn(string name) => new(Interop.NativeText.Checked(name), 0);

    /// <summary>The column at this index, which counts from 0, or from the end if it is negative.</summary>
    public static implicit operator CsvColumn(long index) => new(null, index);
}

/// <summary>Which part of a CSV file to read, and whatever the file leaves in doubt.</summary>
public sealed class CsvOptions
{
    /// <summary>The columns to read, in the order that they are to have. Without any, all are read.</summary>
    public IReadOnlyList<CsvColumn> Columns { get; init; } = [];

    /// <summary>Whether to leave out the columns that hold text, if none are chosen.</summary>
    public bool NumbersOnly { get; init; }

    /// <summary>What stands between cells. A space means any run of spaces and tabs.</summary>
    public char? Separator { get; init; }

    /// <summary>The decimal mark, '.' or ','. The other one may group thousands.</summary>
    public char? DecimalMark { get; init; }

    /// <summary>Whether a row of names stands above the numbers.</summary>
    public bool? Header { get; init; }

    /// <summary>How many lines to pass over at the top of the file, whatever they hold.</summary>
    public long SkipLines { get; init; }

    /// <summary>The most rows of numbers to read, which is at least 1.</summary>
    public long? MaxRows { get; init; }

    /// <summary>More spellings of a missing value, such as "?" or "-999".</summary>
    public IReadOnlyList<string> Missing { get; init; } = [];
}
