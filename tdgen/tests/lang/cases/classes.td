// Inheritance, template arguments, and the order in which `let`s apply.
class Animal;
class Named<string label = NAME> { string Label = label; }
class Legs<int pairs, bit wings = !lt(pairs, 2)> {
  int Count = !mul(pairs, 2);
  bit Wings = wings;
  int Limbs = !add(Count, !if(Wings, 2, 0));
}
class Pet<int pairs> : Animal, Legs<pairs>, Named;
class Living;
class Animal : Living;

def Hen : Pet<1>;
def Bee : Legs<wings = true, pairs = 3>, Named<"worker">;
let Count = 3 in {
  def Tripod : Pet<2>;
  let Count = 5, Label = "star" in def Starfish : Pet<2> { let Wings = false; }
}
def Cat : Pet<2> {
  defvar lives = 9;
  int Lives = lives;
  Pet Self = Cat;
  field code Noise = [{ "purr" }];
  string Unknown;
}
