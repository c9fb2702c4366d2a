class Step;
class Heat : Step;
def mix : Step;
def bake : Heat;
def egg;
def tofu;

class Recipe<dag d> {
  dag Longer = !con(d, (mix 2:$cups), (? $extra));
  dag Built = !dag(bake, [180, 20], ["heat", ?]);
  dag Vegan = !foreach(part, (mix egg:$a, (bake egg)), !subst(egg, tofu, part));
  list<dag> Edited = [!setdagop(d, bake), !setdagopname(d, "top"), !setdagarg(d, "salt", 0), !setdagname(d, 0, "e")];
  Step Operator = !getdagop<Step>(d);
  list<string> Names = [!getdagopname(d), !getdagname(d, 1)];
  int Salt = !getdagarg<int>(d, "salt");
  int NotAnInt = !getdagarg<int>(d, 0);
  list<int> Facts = [!size(d), !isa<Heat>(Operator), !isa<Heat>(!cast<Step>("ba" # "ke")), !initialized(d)];
}
def Omelette : Recipe<(mix:$bowl egg, 1:$salt)>;
