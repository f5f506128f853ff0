namespace Tenspan;

/// <summary>The contents of a CSV file.</summary>
/// <param name="Names">One for each column, or none if the file has no header.</param>
/// <param name="Values">A matrix, with NaN where a value is missing.</param>
public sealed record CsvTable<T>(IReadOnlyList<string> Names, NativeTensor<T> Values) where T : unmanaged;
