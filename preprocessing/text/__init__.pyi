from .analysis import Analyser as Analyser
from .dictionary import dictionary_entries as dictionary_entries
from .dictionary import read_word_list as read_word_list
from .mecab.neologd import build_neologd as build_neologd
from .rules import Exclusion as Exclusion
from .rules import Rules as Rules
from .tagging import CompanyTagger as CompanyTagger
from .tokeniser import Tokeniser as Tokeniser
