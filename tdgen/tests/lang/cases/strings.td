class Word<string text> {
  string Pasted = text # "-" # 7 # bare;
  list<string> Cases = [!toupper(text), !tolower(text)];
  list<string> Pieces = [!substr(text, 1), !substr(text, 1, 2), !subst("an", "[]", text)];
  list<int> Places = [!find(text, "an"), !find(text, "an", 2), !find(text, "z"), !size(text), !empty(text)];
  list<bit> Matches = [!match(text, "^B(an){2}a$"), !match(text, "[[:digit:]]"), !match("d\\", "^\\d[\\]")];
  string Joined = !interleave([text, "split"], ", ") # !interleave([1, 2], "+");
  string Code = !strconcat(text, [{ {} }]);
  string Shown = !repr([text]);
}
def Banana : Word<"Ban" "ana">;
def Escapes { string Text = "a\tb \"c\" \\ é"; int Bytes = !size("é"); }
def 2nd;
