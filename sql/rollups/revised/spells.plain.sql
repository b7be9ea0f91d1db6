FROM spells_of_v1('store.reactions', 'store.capsules');
