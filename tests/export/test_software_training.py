"""What makes the default model: its lessons, its training and its file."""

import gzip
import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import save_file

from phrasewright import ModelError, Translator
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright_export.families.checkpoints import fetch_checkpoint
from phrasewright_export.families.update import NEW_ROWS, Update
from phrasewright_export.shipped import update_file
from phrasewright_export.training.software.__main__ import ADDITIONS, BASE, directions, starting_model
from phrasewright_export.training.software.mixture import _labelled
from phrasewright_export.training.software.seen_text import SeenText
from phrasewright_export.training.software.tutoiement import Tutoiement

FRENCH = ["Cliquer sur le compte", "Un clic clique la page", "Choisir une page", "vérifier vérifie le compte"]


@pytest.mark.parametrize(
    ("formal", "informal"),
    [
        ("Cliquez sur votre page.", "Clique sur ta page."),
        ("Veuillez vérifier votre compte", "Vérifie ton compte"),
        ("Voulez-vous choisir vos amis ?", "Veux-tu choisir tes amis ?"),
        ("Vous ne pouvez pas vous inscrire.", "Tu ne peux pas t'inscrire."),
        ("Choisissez votre adresse", "Choisis ton adresse"),
        ("Vérifiez votre trucmuche", None),  # its gender is unknown
        ("Trucmuchez la page", None),
        ("La page", None),
    ],
)
def test_french_is_conjugated_anew_or_left_out(formal, informal):
    assert Tutoiement(FRENCH).convert(formal) == informal


def test_an_order_with_no_pronoun_takes_its_projects_form_or_is_left_out():
    order = ("Choose a new file.", "Wähle eine neue Datei.")
    projects = {
        "polite": [("Choose your file.", "Wählen Sie Ihre Datei."), ("Choose one.", "Wählen Sie eine."), order],
        "casual": [("Your file", "Deine Datei"), order, ("Do you want it?", "Willst du es, oder wollen Sie es?")],
    }
    lessons = [(each.project, each.target, each.is_informal) for each in _labelled("de", projects, random.Random(0))]
    assert lessons == [
        ("polite", "Wählen Sie Ihre Datei.", False),
        ("polite", "Wählen Sie eine.", False),
        ("casual", "Deine Datei", True),
        ("casual", order[1], True),
    ]


def test_a_pair_is_learned_as_the_encoder_will_see_it(tmp_path):
    direction = directions(fetch_checkpoint(BASE), tmp_path)["de"]
    seen = SeenText(direction)
    assert seen.pairs("&Open <b>file</b>", "<b>Datei</b> ö&ffnen") == seen.pairs("Open file", "Datei öffnen") != []
    ((source, target),) = seen.pairs("Delete {name}?", "{name} löschen?")
    stand_in = target.split()[0]
    assert "{" not in target
    assert set(direction.source.encode(stand_in)) <= set(source)
    assert seen.pairs("Delete {name}?", "Löschen?") == []


def test_packed_sentences_get_the_loss_and_gradient_of_transformers():
    folder, sampler = fetch_checkpoint(BASE), random.Random(0)
    batch = [tuple([*sampler.choices(range(3, 3000), k=sampler.randint(1, 25)), 1] for _ in "st") for _ in range(7)]
    ours, theirs = starting_model(folder), transformers.T5ForConditionalGeneration.from_pretrained(folder).eval()
    with torch.no_grad():
        theirs.shared.weight[ADDITIONS.tokens] = ours.weights[NEW_ROWS]
    expected = sum(theirs(input_ids=torch.tensor([s]), labels=torch.tensor([t])).loss * len(t) for s, t in batch)
    expected.backward()
    assert ours.loss(batch, scale=1) == pytest.approx(expected.item(), rel=0.01)
    for name, parameter in theirs.named_parameters():
        if name.endswith(("wi.weight", "SelfAttention.o.weight")):
            assert (ours.weights[name].grad - parameter.grad).norm() < 0.35 * parameter.grad.norm(), name


@pytest.fixture
def small_update():
    random_numbers = np.random.default_rng(0)
    difference = random_numbers.standard_normal((200, 300), np.float32) * np.geomspace(0.001, 10, 300, dtype="f")
    additions = ADDITIONS.model_copy(update={"first_token": 2})
    whole = {NEW_ROWS: np.ones((len(additions.tokens), 3), "f")}
    return difference, Update.encode({"matrix": difference}, whole, base="x", base_digest="0", additions=additions)


def test_an_update_keeps_small_columns_as_well_as_large_ones(small_update, tmp_path):
    difference, update = small_update
    update.save(tmp_path / "file")
    loaded = Update.load(tmp_path / "file")
    merged = loaded.merged_into({"matrix": np.ones_like(difference), "shared.weight": np.zeros((30, 3), "f")})
    assert (np.linalg.norm(merged["matrix"] - 1 - difference, axis=0) < 0.2 * np.linalg.norm(difference, axis=0)).all()
    assert merged["shared.weight"].any(axis=1).nonzero()[0].tolist() == list(update.additions.tokens)
    assert loaded.digest == update.digest != replace(update, base_digest="1").digest
    assert (tmp_path / "file").stat().st_size < difference.size / 2


def test_an_update_that_cannot_be_used_says_why(small_update, tmp_path):
    path = tmp_path / "my.update.safetensors"
    replace(small_update[1], base=BASE).save(path)
    with pytest.raises(ModelError, match=r"is not the checkpoint that my\.update"):
        fetch_checkpoint(str(path))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ModelError, match="is damaged"):
        Update.load(path)
    save_file({}, path, {"update": '{"format_version": 2}'})
    with pytest.raises(ModelError, match="format 2 needs a newer Phrasewright"):
        Update.load(path)


def test_the_shipped_update_is_small():
    assert update_file(DEFAULT_MODEL).stat().st_size <= 20_000_000


def test_one_command_goes_from_a_data_folder_to_a_model(tmp_path):
    wanted = {"de": "Datei {} öffnen", "fr": "Ouvrir le fichier {}", "ro": "Deschide fișierul {}"}
    (software := tmp_path / "software/train").mkdir(parents=True)
    for language, target in wanted.items():
        rows = (json.dumps({"source": f"Open file {name}", "target": target.format(name)}) for name in "ABCDEFGHIJKL")
        content = gzip.compress("\n".join(rows).encode())
        for project in ("one", "two", "gogs"):
            (software / f"{project}.{language}.jsonl.gz").write_bytes(content)
        (running := tmp_path / "train" / f"shippable-{language}".removesuffix("-de")).mkdir(parents=True)
        (running / "tatoeba.en").write_text("Hello.\n")
        (running / f"tatoeba.{language}").write_text("Salut.\n")
    for language in ("en", "de"):
        (tmp_path / f"train/shippable/europarl.{language}").write_text("Applause\n")
    output = tmp_path / "my.update.safetensors"
    command = [sys.executable, "-m", "phrasewright_export.training.software", tmp_path, output]
    options = ["--work", tmp_path / "work", "--init", update_file(DEFAULT_MODEL), "--minutes", "0.02", "--threads", "1"]
    subprocess.run([*command, *options], check=True)
    assert Update.load(output).digest != Update.load(update_file(DEFAULT_MODEL)).digest
    with Translator(output) as translator:
        assert "dein" in translator.translate("Check your settings.", to="de", formality="informal").text
