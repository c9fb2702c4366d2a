// `NAME`, nesting, and classes after the multiclasses of a `defm`.
class Page<string title> { string Title = title; string Own = NAME; bit Draft = 0; }
class Indexed { bit InIndex = 1; }

multiclass Chapter<string topic, int figures = 0> {
  def _text : Page<topic>;
  def Notes_ # NAME : Page<"notes on " # topic>;
  foreach n = !range(figures) in
    def _figure # n : Page<topic # " " # n>;
}
multiclass Part<list<string> topics> : Chapter<"overview"> {
  foreach topic = topics in
    if !ne(topic, "skip") then
      let Draft = !eq(topic, "tides") in defm _ # topic : Chapter<topic, figures = 1>;
}

defm Sea : Part<["tides", "skip"]>;
let InIndex = 0 in defm Sky : Chapter<"clouds">, Indexed;
