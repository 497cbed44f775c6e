"""What the graph view adds: new students with and without it, on the second round's posts of `fast`.

python recipes/graph_view.py DATA_FOLDER --teacher FOLDER --work FOLDER [--methods cnn cnn+dgcnn]
"""

from card import accuracy_figures, accuracy_table
from fast import NEW_SETTINGS, NEW_STUDENT, SIZES, Recipe, recipe_parser
from transfer import SECOND

if __name__ == "__main__":
    parser = recipe_parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["cnn", "cnn+dgcnn"])
    given = parser.parse_args()
    recipe = Recipe(given.data, given.teacher, given.work, given.seed)
    how = NEW_STUDENT | {"epochs": 3, "settings": SIZES | NEW_SETTINGS | {"vector_passes": 2}}
    for method in given.methods:
        model = recipe.student(method, SECOND, recipe.retaught(), method=method, **how)
        print(f"## {method}\n\nDevelopment macro F1: {100 * model.manifest['metrics']['macro_f1']:.1f}\n")
        print(accuracy_table(accuracy_figures(model, given.data)), end="\n\n")
