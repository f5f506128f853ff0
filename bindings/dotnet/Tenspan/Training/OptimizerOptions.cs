namespace Tenspan;

/// <summary>
/// An optimizer's method and settings. It knows which settings were given, so that the others can keep their values.
/// </summary>
public abstract record OptimizerOptions
{
    // Replaced and never changed, since a copy of the record shares it.
    private Dictionary<string, double> given = [];

    private protected OptimizerOptions() { }

    /// <summary>That of its operator.</summary>
    internal abstract string Name { get; }

    /// <summary>Those of the tensors that it may keep beside the weights.</summary>
    internal abstract string[] StateNames { get; }

    /// <summary>How many of them these settings cannot do without.</summary>
    internal virtual int NeededStates => StateNames.Length;

    /// <summary>Every setting, by the name of the operator's attribute. A bool is 0 or 1.</summary>
    internal abstract (string Name, double Value)[] Defaults { get; }

    internal IEnumerable<(string Name, double Value)> Settings =>
        Defaults.Select(setting => (setting.Name, given.GetValueOrDefault(setting.Name, setting.Value)));

    private protected double this[string name] => Settings.First(setting => setting.Name == name).Value;

    /// <summary>Whether the method and all the settings are the same, given or not.</summary>
    public virtual bool Equals(OptimizerOptions? other) => Name == other?.Name && Settings.SequenceEqual(other.Settings);

    /// <inheritdoc/>
    public override int GetHashCode() => Settings.Aggregate(0, HashCode.Combine);

    /// <summary>These settings, but for those that were given to the changes. All then count as given.</summary>
    internal OptimizerOptions ChangedBy(OptimizerOptions changes) =>
        WithEach(name => changes.given.GetValueOrDefault(name, this[name]));

    internal OptimizerOptions WithEach(Func<string, double> valueOf) =>
        this with { given = Defaults.ToDictionary(setting => setting.Name, setting => valueOf(setting.Name)) };

    internal OperatorAttributes ToAttributes()
    {
        OperatorAttributes attributes = [];
        foreach ((string name, double value) in Settings)
        {
            // A flag must arrive as an integer, and an integer serves as a number.
            attributes[name] = value is 0 or 1 ? (AttributeValue)(long)value : value;
        }

        return attributes;
    }

    private protected void Give(string name, double value) => given = new(given) { [name] = value };
}
